// Hammon, "Practical Post-Process Depth of Field" (GPU Gems 3, chapter 28, 2007).
// Each pixel blends two of four pictures: sharp, a 17-tap blur, and a medium and a large blur made at quarter
// size. The near radius is blurred too, which grows it past its silhouettes.
// Unlike the original, the background blends blurs that leave sharp pixels out, so they get no halo.
#include "methods.h"

enum { QUARTER = 2 }; // the level of the grids, but for very large blurs

#define SMALL_RADIUS 2.38f // of the disc that has the variance of the 17 taps, 24/17
#define MEDIUM_SHARE 0.4f  // of the large blur's radius
#define SMOOTHING 1.3f     // texels: a kernel of 3x3

// A new grid. The radius is in texels.
static Grid blurred(const Grid *grid, float radius, float squeeze) {
    Grid halfway = grid_like(grid), result = grid_like(grid);
#pragma omp parallel for
    for (int y = 0; y < grid->bottom; y++)
        SIMD(blur_grid_row)(grid, &halfway, y, radius / squeeze, false);
#pragma omp parallel for
    for (int y = 0; y < grid->bottom; y++)
        SIMD(blur_grid_row)(&halfway, &result, y, radius, true);
    plane_free(&halfway.rows);
    return result;
}

// The radius in texels that brings the grid's own blur up to this many pixels.
static float remaining(const Grid *grid, float radius) {
    float own = grid_own_radius(grid->level);
    return sqrtf(max_float(radius * radius - own * own, 0)) / (float)(1 << grid->level);
}

// D = 2 max(D0, DB) - D0, smoothed: the near radius D0 stays whole up to its silhouette, and falls to nothing
// beyond it. The depths count from `least`, the nearest signed radius; the result's are sizes.
static Grid grown_near_radius(const Grid *quarter, float least, float squeeze) {
    Grid spread = blurred(quarter, remaining(quarter, least), squeeze);
#pragma omp parallel for
    for (int y = 0; y < spread.bottom; y++) {
        const float *sharp = grid_row(quarter, y, GRID_DEPTH);
        float *depths = grid_row(&spread, y, GRID_DEPTH);
#pragma omp simd
        for (int x = 0; x < spread.width; x++) {
            float own = -least - sharp[x];
            depths[x] = 2 * max_float(own, -least - depths[x]) - own;
        }
        grid_extend_row(&spread, depths);
    }
    Grid smoothed = blurred(&spread, SMOOTHING, 1);
    plane_free(&spread.rows);
    return smoothed;
}

void blend_defocus(const DefocusScene *scene, const void *settings, RowSink sink) {
    (void)settings;
    float least = min_float(scene->least_radius, 0), squeeze = scene->aperture->squeeze;
    float large = max_float(max_float(-least, scene->greatest_radius), grid_own_radius(QUARTER) + 1);
    int level = level_for_radius(large * aperture_extent(scene->aperture), QUARTER);
    float own = grid_own_radius(level);
    Blend blend = {scene, depth_map_new(scene, NULL, NULL),
                   .radii = {0, SMALL_RADIUS, max_float(own, large * MEDIUM_SHARE), large}};
    // In the first every pixel weighs 1, and the depths are the near radii.
    GridSource all = {scene->color, &blend.depths, least, 0, INFINITY};
    GridSource far = {scene->color, &blend.depths, large, large, large};
    Reduction quarters[] = {reduction_new(all, level, PARABOLA_REACH),
                            reduction_new(far, level, PARABOLA_REACH)};
    reductions_run(quarters, 2);
    blend.near = grown_near_radius(&quarters[0].grid, least, squeeze);
    for (int size = 0; size < 2; size++) {
        float radius = remaining(&quarters[0].grid, blend.radii[2 + size]);
        blend.all[size] = blurred(&quarters[0].grid, radius, squeeze);
        blend.far[size] = blurred(&quarters[1].grid, radius, squeeze);
    }
    defocus_paint(scene, 0, scene->radius.height, SIMD(blend_rows), &blend, sink);
    plane_free(&blend.near.rows);
    for (int index = 0; index < 2; index++) {
        plane_free(&quarters[index].grid.rows);
        plane_free(&blend.all[index].rows);
        plane_free(&blend.far[index].rows);
    }
    depth_map_free(&blend.depths);
}
