// Continues back surfaces behind front ones, by walking in from the silhouettes as far as the shutter
// uncovers.
#pragma once

#include "layers.h"

// Splits the pixels on the way, and marks the cells that are contested.
void walk_from_edges(const Scene *scene, Layers *layers);
