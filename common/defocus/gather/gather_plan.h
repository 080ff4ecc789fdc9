// What the gather's passes share.
//
// Radii are measured in bins: evenly spaced on a logarithmic scale, signed, with bin 0 in focus. Every bin
// has a kernel, and a pixel between two bins uses some of both. Three bins in a row make a depth layer,
// which is blurred on its own, at a size that keeps its kernels a few texels across.
#pragma once

#include <stdint.h>

#include "defocus/gather/gather.h"
#include "defocus/gather/grid.h"
#include "defocus/scene.h"

enum {
    LAYER_BINS = 3,
    GATHER_ROWS = 4,               // blurred together, to share their loads
    TILE_WIDTH = DEPTH_TILE_WIDTH, // of the runs of texels whose bins are noted
    MOST_LAYERS = 80               // enough for the largest radius, with the widest fringe, squeeze and pixel
};

// Bin k has the radius BIN_OFFSET * (BIN_RATIO^k - 1): 0.5 pixels apart at first, then an eighth.
#define BIN_OFFSET 4.0f
#define BIN_RATIO 1.125f

typedef struct {
    // Centred on the output texel, with GATHER_ROWS - 1 rows of zeros above and below.
    Plane weights;
    Span *spans; // for each source row from -reach_y: the offsets that weigh on any of the output rows
} Kernel;

typedef struct {
    int number; // 0 is in focus; its middle bin is LAYER_BINS times this
    int level;
    int reach_x, reach_y; // in texels
    Kernel kernels[LAYER_BINS];
    Span rows;          // of pixels that it has
    Span held, reached; // rows of texels that have pixels of the layer, and that their blur touches
    int columns;        // of tiles
    // For each tile of those rows, a bit for each bin within reach: in the same row, and in any row.
    uint8_t *bins_held, *bins_reached;
    Grid source, blurred; // except at level 0, which is read from the scene and blurred when needed
} DepthLayer;

typedef struct {
    const DefocusScene *scene;
    float stretch;   // from the scene's radii to the kernels' longer reach, which is what bins measure
    Span bins;       // that the frame uses
    DepthMap depths; // the bin of every pixel
    DepthLayer layers[MOST_LAYERS];
    int layer_count; // nearest first
    Grid hidden;
    const GatherExtra *extra;
} GatherPlan;

static inline int layer_first_bin(const DepthLayer *layer) {
    return layer->number * LAYER_BINS - LAYER_BINS / 2;
}

// gather_layers.c
float bin_radius(int bin);
float bin_of_radius(float radius);
Span bins_of_scene(const DefocusScene *scene, float stretch);
int layer_level(const GatherPlan *plan, int number, float density);
void layer_make_kernels(DepthLayer *layer, const GatherPlan *plan);
// Frees what was made for some rows, and then all of it.
void layer_free_rows(DepthLayer *layer);
void layer_free(DepthLayer *layer);

// gather_bins.simd.c
SIMD_KERNEL(void, find_bins_row, (const void *plan, float *row, int count));
// Also turns a source grid's GRID_DEPTH into the mean bin.
SIMD_KERNEL(void, note_bins_row, (const GatherPlan *plan, const DepthLayer *layer, int y));

// gather_blur.simd.c: both do GATHER_ROWS rows.
SIMD_KERNEL(void, blur_layer_rows, (const DepthLayer *layer, int y));
SIMD_KERNEL(void, composite_rows, (const GatherPlan *plan, int y, const ResultRows *result));
