// The methods besides the gather, which bokeh shares. None takes settings, and all draw round shapes only.
#pragma once

#include "defocus/gather/texels.h"
#include "kernels/summed_table.h"

DefocusMethod separable_defocus, blend_defocus, sat_defocus, diffusion_defocus;

// The kernel of parabola.h reaches 1.12 radii and a texel.
enum { PARABOLA_RADIUS = 40, PARABOLA_REACH = 48 }; // at most, in texels

// The first level from `finest` at which a radius in pixels fits that kernel.
static inline int level_for_radius(float radius, int finest) {
    while (radius > (float)(PARABOLA_RADIUS << finest))
        finest++;
    return finest;
}

// separable.simd.c. Blurs row y along one axis, each texel by its own radius times `scale`.

typedef struct {
    const Grid *from, *to;
    Plane peak, curvature; // of each texel's kernel, in a layout like one plane of the grid
    float scale;
    bool is_vertical;
    int *reach; // of the widest kernel in each row
} SeparablePass;
SIMD_KERNEL(void, separable_kernels_row, (const SeparablePass *pass, int y));
SIMD_KERNEL(void, separable_row, (const SeparablePass *pass, int y));

// blend.simd.c
enum { BLEND_SIZES = 4 }; // sharp, small, medium and large
typedef struct {
    const DefocusScene *scene;
    DepthMap depths;
    Grid near;           // its GRID_DEPTH is the size of the near radius, grown past its silhouettes
    Grid all[2], far[2]; // medium and large blurs: of every pixel, and weighted toward the farthest
    float radii[BLEND_SIZES];
} Blend;
SIMD_KERNEL(void, blur_grid_row, (const Grid *from, const Grid *to, int y, float radius, bool is_vertical));
SIMD_KERNEL(void, blend_rows, (const void *blend, const ResultRows *result));

// sat.simd.c
SIMD_KERNEL(void, read_texel_row, (const void *grid, int y, double *cells));
SIMD_KERNEL(void, box_means_row,
            (const BlurLayer *layer, const SummedTable *table, const Plane *radii, int y));

// diffusion.simd.c. Lines are solved several at a time, since each step along one waits for the last.
enum { DIFFUSION_LINES = 8 };
typedef struct {
    Texels texels;
    Plane radii;
    float scale; // from a squared radius to a conductance
    bool is_vertical;
} Diffusion;
// `ratios` has room for DIFFUSION_LINES values at each step along a line.
SIMD_KERNEL(void, diffuse_lines, (const Diffusion *diffusion, Span lines, float *ratios));
