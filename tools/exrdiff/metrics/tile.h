// SSIM and FLIP work on tiles small enough that all their filtering stays in one core's cache.
#pragma once

#include "exrdiff/channel_pair.h"
#include "simd/dispatch.h"

enum {
    TILE_WIDTH = 128,
    TILE_HEIGHT = 64,
    TILE_MARGIN = 16, // pixels around a tile; no filter reaches farther
    TILE_STRIDE = TILE_WIDTH + 2 * TILE_MARGIN,
    TILE_ORIGIN = TILE_MARGIN * TILE_STRIDE + TILE_MARGIN,
    TILE_FLOATS = (TILE_HEIGHT + 2 * TILE_MARGIN) * TILE_STRIDE,
    TILE_WORK_PLANES = 14
};

// Each plane points at its pixel (0, 0), with rows TILE_STRIDE apart.
typedef struct {
    int x, y, width, height; // within the window
    int reach;               // how far around the tile the pixels are needed; the window's edges repeat
    float *test[3], *reference[3];
    float *work[TILE_WORK_PLANES];
} Tile;

// Returns the sum of the errors of the tile's pixels.
typedef double TileMeasure(const Tile *tile, const void *settings);
// The mean error over the group's window. Tiles that are equal on both sides count as 0.
double tiles_mean(Group group, int reach, TileMeasure *measure, const void *settings);

// Loop over the vectors of a tile, or of its surroundings too; `at` is the offset into any plane.
#define FOR_TILE(at, tile)                                                                                   \
    for (int row = 0; row < (tile)->height * TILE_STRIDE; row += TILE_STRIDE)                                \
        for (int(at) = row; (at) < row + (tile)->width; (at) += LANES)
#define FOR_TILE_AND_MARGIN(at, tile)                                                                        \
    for (int(at) = -(tile)->reach * TILE_STRIDE - TILE_MARGIN;                                               \
         (at) < ((tile)->height + (tile)->reach) * TILE_STRIDE - TILE_MARGIN; (at) += LANES)

typedef struct {
    int radius;
    float weights[2 * TILE_MARGIN + 1]; // from -radius
} Filter;

// Its weights sum to 1.
Filter filter_gaussian(double sigma, int radius);

// The two halves of a separable filter: along rows, for `extra` rows above and below too, then down columns.
SIMD_KERNEL(void, tile_filter_rows,
            (const Filter *filter, int height, int extra, const float *from, float *to));
SIMD_KERNEL(void, tile_filter_columns, (const Filter *filter, int height, const float *from, float *to));
// Both halves. It uses the tile's last work plane, and `to` may be `from`.
void tile_blur(const Tile *tile, const Filter *filter, const float *from, float *to);
