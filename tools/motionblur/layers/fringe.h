// Splits the pixels that a silhouette's lens blur reaches, so that its soft outline moves with it.
#pragma once

#include "layers.h"

// `reach` is that of the frame's widest such blur.
SIMD_KERNEL(void, fringe_split, (const Scene *scene, Layers *layers, int cell, float reach));
