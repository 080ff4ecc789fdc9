// Adds blurred layers from front to back, for *.simd.c files. A layer is R, G, B, A and its coverage.
#pragma once

#include "defocus/gather/grid_vector.h"

enum { LAYER_SUMS = GRID_WEIGHT + 1 };

#define WIDE_KEY 14.0f // a far layer from here on reaches well under a foreground

// How much of a layer shows behind those that have left `room` uncovered; takes that from the room. Adding,
// rather than laying one layer over the next, keeps a surface that spans several of them seamless.
VECTOR_INLINE vfloat share_behind(vfloat *room, vfloat coverage) {
    vfloat share = vselect(coverage > *room, *room / coverage, vsplat(1));
    *room = vmax(*room - coverage, vsplat(0));
    return share;
}

// The room that no layer covers was hidden from the camera. Beside a silhouette it is more of the far layers.
// Under a foreground it is the guess of hidden.h, unless that is blurred so widely that they reach there too.
// Sets `color` to the guess's part, and returns the part that is left for the far layers' mean.
VECTOR_INLINE vfloat fill_room(vfloat room, vfloat far_coverage, const Grid *hidden, int x, int y, vfloat key,
                               vfloat color[4]) {
    vfloat guess[GRID_PLANES];
    grid_read(hidden, x, y, GRID_PLANES, guess);
    vfloat per_weight = 1 / vmax(guess[GRID_WEIGHT], vsplat(1e-35f));
    vfloat is_foreground = vclamp(-1 - key, 0, 1);
    vfloat is_sharp = vclamp(1 - guess[GRID_KEY] * per_weight * (1 / WIDE_KEY), 0.03f, 1);
    vfloat trust = 1e-5f + 2 * is_foreground * is_sharp * is_sharp, unit = room / (far_coverage + trust);
    UNROLLED_FOR (int plane = 0; plane < 4; plane++)
        color[plane] = unit * trust * (guess[plane] * per_weight);
    return unit * far_coverage;
}
