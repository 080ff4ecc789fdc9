// How much a neighbouring frame counts at a pixel, beside the frame's own 1. For *.simd.c files.
#pragma once

#include "svgf/learned/activation.h"
#include "tile.h"

#define GREATEST_FRAME_WEIGHT 3.0f

// `costs` gets what each difference takes from the logit.
VECTOR_INLINE vfloat frame_weight(const Tile *tile, const float *trust, int frame, int x, int y,
                                  vfloat costs[DIFFERENCES]) {
    // Each vector of blocks serves two of pixels.
    const float *blocks =
        trust + (frame - 1) * TRUSTS * BLOCK_COUNT + y / 2 * BLOCKS + x / (2 * LANES) * LANES;
    vint spread = (vlanes_int() + x % (2 * LANES)) >> 1;
    vfloat logit = vpermute(vload(blocks), spread);
    UNROLLED_FOR (int index = 0; index < DIFFERENCES; index++) {
        costs[index] = grow(vpermute(vload(blocks + (index + 1) * BLOCK_COUNT), spread)) *
                       vload(tile_plane(tile, frame, COLOR_SQUARE + index) + y * TILE + x);
        logit -= costs[index];
    }
    return GREATEST_FRAME_WEIGHT * sigmoid(logit) * vload(tile_plane(tile, frame, INSIDE) + y * TILE + x);
}
