// What the back layer looks like: as the neighbouring frames show it, or else as it does beside the
// silhouette.
#pragma once

#include "layers.h"

// Four channels of one layer, in each neighbouring frame. A NULL channel is 0, or 1 for the colour's alpha.
typedef struct {
    const Channel *channels[DIRECTION_COUNT][4];
    bool is_opaque;
} NeighbourValues;

// Looks for the back surfaces in the neighbouring frames, and corrects their depths and paths.
SIMD_KERNEL(void, hidden_find,
            (const Scene *scene, const Neighbour neighbours[DIRECTION_COUNT], SplitCell *cell, Box box));
// Decides the splits' weights from the colour.
SIMD_KERNEL(void, hidden_weigh,
            (const Scene *scene, const Layers *layers, const NeighbourValues *colors, int cell));
// Sets the back values of any layer.
SIMD_KERNEL(void, hidden_fill,
            (const Scene *scene, const Plane values[4], const NeighbourValues *others, SplitCell *cell,
             Box box));
