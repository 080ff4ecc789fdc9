// Adds blurred layers from front to back, for *.simd.c files. A layer is R, G, B, A and its coverage.
#pragma once

#include "defocus/gather/grid_vector.h"

enum { LAYER_SUMS = GRID_WEIGHT + 1 };

#define WIDE_DEPTH 14.0f        // a far layer from here on reaches well under a foreground
#define LEAST_SHARPNESS 0.03f   // so that the guess still outweighs the faint tail of such a layer
#define SHARP_GUESS_WEIGHT 2.0f // against a far layer that covers the pixel
#define LAST_RESORT 1e-5f       // the guess's weight anywhere else, for pixels that no far layer reaches

// How much of a layer shows behind those that have left `room` uncovered; takes that from the room. Adding,
// rather than laying one layer over the next, keeps a surface that spans several of them seamless.
VECTOR_INLINE vfloat share_behind(vfloat *room, vfloat coverage) {
    vfloat share = vselect(coverage > *room, *room / coverage, vsplat(1));
    *room = vmax(*room - coverage, vsplat(0));
    return share;
}

// The room that no layer covers was hidden from the camera. Beside a silhouette it is more of the far layers.
// Under a foreground it is the guess of fill.h, unless that is blurred so widely that they reach there too.
// Sets `color` to the guess's part, and returns the part that is left for the far layers' mean.
VECTOR_INLINE vfloat fill_room(vfloat room, vfloat far_coverage, const Grid *hidden, int x, int y,
                               vfloat depth, vfloat color[4]) {
    vfloat guess[GRID_PLANES];
    grid_read(hidden, x, y, GRID_PLANES, guess);
    vfloat per_weight = 1 / vmax(guess[GRID_WEIGHT], vsplat(1e-35f));
    // The room is shared between the guess and the far layers, by its weight against their coverage. The
    // guess weighs most under a foreground and when it is sharp, since sharp far layers cannot spread that
    // far.
    vfloat is_foreground = vclamp(-1 - depth, 0, 1), guess_depth = guess[GRID_DEPTH] * per_weight;
    vfloat is_sharp = vclamp(1 - guess_depth * (1 / WIDE_DEPTH), LEAST_SHARPNESS, 1);
    vfloat guess_weight = LAST_RESORT + SHARP_GUESS_WEIGHT * is_foreground * is_sharp * is_sharp;
    vfloat room_per_weight = room / (far_coverage + guess_weight);
    UNROLLED_FOR (int plane = 0; plane < 4; plane++)
        color[plane] = room_per_weight * guess_weight * (guess[plane] * per_weight);
    return room_per_weight * far_coverage;
}
