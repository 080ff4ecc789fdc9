// What the gather's passes share.
//
// Radii are measured in knots: evenly spaced on a logarithmic scale, signed, with knot 0 in focus. Every knot
// has a kernel, and a pixel between two knots uses some of both. Three knots in a row make a band: a layer
// that is blurred on its own, at a size that keeps its kernels a few nodes across.
#pragma once

#include <stdint.h>

#include "defocus/defocus.h"
#include "defocus/gather/grid.h"

enum {
    BAND_KNOTS = 3,
    GATHER_ROWS = 4,             // blurred together, to share their loads
    TILE_WIDTH = KEY_TILE_WIDTH, // of the runs of nodes whose knots are noted
    MOST_BANDS = 80              // enough for the largest radius, with the widest fringe, squeeze and pixel
};

// Knot k has the radius KNOT_OFFSET * (KNOT_RATIO^k - 1): 0.5 pixels apart at first, then an eighth.
#define KNOT_OFFSET 4.0f
#define KNOT_RATIO 1.125f

typedef struct {
    // Centred on the output node, with GATHER_ROWS - 1 rows of zeros above and below.
    Plane weights;
    Span *spans; // for each source row from -reach_y: the offsets that weigh on any of the output rows
} Kernel;

typedef struct {
    int number; // 0 is in focus; its middle knot is BAND_KNOTS times this
    int level;
    int reach_x, reach_y; // in nodes
    Kernel kernels[BAND_KNOTS];
    Span held, reached; // rows of nodes that have pixels of the band, and that their blur touches
    int columns;        // of tiles
    // For each tile of those rows, a bit for each knot within reach: in the same row, and in any row.
    uint8_t *knots_held, *knots_reached;
    Grid source, blurred; // except at level 0, which is read from the scene and blurred when needed
} Band;

typedef struct {
    const DefocusScene *scene;
    float stretch;  // from the scene's radii to the kernels' longer reach, which is what knots measure
    Span knots;     // that the frame uses
    DepthKeys keys; // the knot of every pixel
    Band bands[MOST_BANDS];
    int band_count; // nearest first
    Grid hidden;
} GatherPlan;

static inline int band_first_knot(const Band *band) {
    return band->number * BAND_KNOTS - BAND_KNOTS / 2;
}

// gather_bands.c
float knot_radius(int knot);
float knot_of_radius(float radius);
Span knots_of_scene(const DefocusScene *scene, float stretch);
int band_level(const GatherPlan *plan, int number, float density);
void band_make_kernels(Band *band, const GatherPlan *plan);
void band_free(Band *band);

// gather_knots.simd.c
SIMD_KERNEL(void, find_knots_row, (const void *plan, float *row, int count));
// Also turns a source grid's GRID_KEY into the mean knot.
SIMD_KERNEL(void, note_knots_row, (const GatherPlan *plan, const Band *band, int y));

// gather_blur.simd.c: both do GATHER_ROWS rows.
SIMD_KERNEL(void, blur_band_rows, (const Band *band, int y));
SIMD_KERNEL(void, composite_rows, (const GatherPlan *plan, int y, const Plane result[4]));
