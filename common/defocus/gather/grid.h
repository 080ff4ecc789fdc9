// A picture at reduced size, as weighted sums of the pixels that lie in a range of depth.
//
// At level k the texels are 2^k pixels apart, and texel (1, 1) sits on pixel (0, 0). Each holds a
// tent-weighted mean, so light keeps its centre as it moves between texels. The outermost texels see only the
// repeated edge.
#pragma once

#include <math.h>

#include "defocus/gather/depth_map.h"

// R, G, B and A, all times the weight, come first.
enum { GRID_WEIGHT = 4, GRID_DEPTH, GRID_PLANES };

typedef struct {
    int level, width;
    int top, bottom; // the rows that are stored, which may lie outside the frame
    int planes, border;
    Plane rows; // a row of each plane, then the next row of each
} Grid;

static inline int grid_texels(int pixels, int level) {
    return divide_up(pixels - 1, 1 << level) + 3;
}

// The disc that blurs as much as reducing to this level and enlarging again do.
static inline float grid_own_radius(int level) {
    float cell = (float)(1 << level);
    return 2 * sqrtf((cell * cell - 1) / 3);
}

Grid grid_new(int level, int width, Span rows, int planes, int border); // contents undefined
Grid grid_like(const Grid *grid);
// Repeats a row's ends into the border.
void grid_extend_row(const Grid *grid, float *row);

static inline float *grid_row(const Grid *grid, int y, int plane) {
    return plane_row(&grid->rows, (y - grid->top) * grid->planes + plane) + grid->border;
}

// Which pixels a grid takes: those whose depth is between `low` and `high`, fading out over `fade` beyond.
typedef struct {
    const Plane *color; // of a DefocusScene
    const DepthMap *depths;
    float low, high, fade;
    float highlight; // for a guess at what is hidden: the R + G + B at which a pixel counts half; else 0
} GridSource;

// A grid that is to be filled from a source. GRID_DEPTH gets the depth, clamped to the range and less its
// `low`, times the weight.
typedef struct {
    GridSource source;
    Grid grid; // of GRID_PLANES planes
} Reduction;

// With a new grid for the whole frame.
Reduction reduction_new(GridSource source, int level, int border);
// Fills the grids, borders included, in one pass over the frame.
void reductions_run(const Reduction *reductions, int count);

// Room for the kernels below, for one thread.
Plane grid_scratch(int frame_width);

SIMD_KERNEL(void, grid_reduce_row, (const Grid *grid, int y, const GridSource *source, const Plane *scratch));

// Add to row y what the grid one level finer, or coarser, holds there. Both must store all the frame's rows.
SIMD_KERNEL(void, grid_add_finer, (const Grid *grid, int y, const Grid *finer, const Plane *scratch));
SIMD_KERNEL(void, grid_add_coarser, (const Grid *grid, int y, const Grid *coarser, float gain));
