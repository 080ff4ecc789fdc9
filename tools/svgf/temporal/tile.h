// The temporal filter, one tile at a time: align the frames, compare them, weigh them and average them.
#pragma once

#include "svgf/learned/image.h"
#include "svgf/learned/weights.h"

enum {
    TILE = 32,
    TILE_STEP = TILE * TILE + 16, // from one plane to the next; a power of two would crowd the cache's sets
    BLOCKS = TILE / 2,            // frames are compared in blocks of 2x2 pixels
    BLOCK_COUNT = BLOCKS * BLOCKS,
    COMPARISONS = 24, // what the frames' network sees of a block
    TRUST_WIDTH = 16,
    DIFFERENCES = 4,
    TRUSTS = 1 + DIFFERENCES // what it says: a logit, and what each difference costs at a pixel
};

// The planes of one frame in a tile.
enum {
    COLOR_SQUARE, // differences from the frame itself
    ALBEDO_SQUARE,
    NORMAL_SQUARE,
    SURFACE_SQUARE,
    COLOR_CHANGE, // summed over the components; in the frame itself, the compressed colour's own sum
    BETWEEN,      // how far between pixels the point fell
    MOVED,        // how far it went, up to 1 at two pixels
    INSIDE,       // whether it is in the picture
    ALIGNED       // and then the Snapshot's channels, exposed
};

// The channels of the statistics that come with the mean.
enum {
    COLOR_VARIANCE,
    ALBEDO_VARIANCE,
    SQUARED_WEIGHTS,
    MEAN_CHANGE,
    OWN = MEAN_CHANGE + 1 - AT_NORMAL, // plus a Snapshot's channel: the frame's own normal, albedo and colour
    STATISTICS = OWN + AT_ALPHA
};

typedef float Blocks[BLOCK_COUNT];

typedef struct {
    int x, y;  // of its corner, in the frame's window
    int count; // of frames: the frame itself, and then its neighbours
    int channel_count;
    int distances[2 * MOST_REACH + 1];
    float aliasing, one_seed;
    float *planes;
    Blocks near[2], wide[2]; // matrices that blur down and, transposed, across
} Tile;

static inline float *tile_plane(const Tile *tile, int frame, int plane) {
    return tile->planes + (ptrdiff_t)(frame * (ALIGNED + tile->channel_count) + plane) * TILE_STEP;
}

// With room for the window's frames; the caller frees its planes.
Tile tile_new(const Window *window);
void tile_make_blurs(Tile *tile);
// Follows each pixel through the window, and resamples the frames there. Beyond the picture's right and
// bottom edges the tile holds its mirror image.
SIMD_KERNEL(void, tile_align, (const Window *window, const Tile *tile));
// `comparisons` is [neighbour][COMPARISONS][BLOCK_COUNT], and `seen` [neighbour][BLOCK_COUNT]: the share of
// each block that lies in the neighbour.
SIMD_KERNEL(void, tile_compare, (const Tile *tile, float *comparisons, float *seen));
// `trust` is [neighbour][TRUSTS][BLOCK_COUNT].
SIMD_KERNEL(void, tile_trust,
            (const Weights *weights, int neighbours, const float *comparisons, const float *seen,
             float *trust));
// Fills the part of both images that the tile covers.
SIMD_KERNEL(void, tile_average,
            (const Tile *tile, const float *trust, const Image *mean, const Image *statistics));
