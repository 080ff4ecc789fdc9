// Bukowski, Hennessy, Osman and McGuire, "The Skylanders SWAP Force Depth-of-Field Shader" (GPU Pro 4, 2013).
// The near layer and the rest are reduced and blurred apart, across and then down, the near layer with its
// coverage. Each sample spreads by its own radius, and carries that radius to the second pass.
#include "base/memory.h"
#include "methods.h"

static void run_pass(SeparablePass *pass) {
#pragma omp parallel for
    for (int y = 0; y < pass->from->bottom; y++)
        SIMD(separable_kernels_row)(pass, y);
#pragma omp parallel for schedule(dynamic, 8)
    for (int y = 0; y < pass->from->bottom; y++)
        SIMD(separable_row)(pass, y);
}

static void blur_layer(const BlurLayer *layer) {
    const Grid *grid = &layer->grid;
    Grid halfway = grid_like(grid);
    SeparablePass pass = {grid, &halfway, .scale = 1 / layer->aperture->squeeze,
                          .reach = NEW_ARRAY(int, grid->bottom)};
    pass.peak = plane_new(grid->width, grid->bottom, grid->border);
    pass.curvature = plane_new(grid->width, grid->bottom, grid->border);
    run_pass(&pass);
    pass = (SeparablePass){&halfway, grid, pass.peak, pass.curvature, 1, true, pass.reach};
    run_pass(&pass);
    plane_free(&pass.peak);
    plane_free(&pass.curvature);
    plane_free(&halfway.rows);
    memory_free(pass.reach);
}

void separable_defocus(const DefocusScene *scene, const void *settings, RowSink sink) {
    (void)settings;
    float radius = max_float(-scene->least_radius, scene->greatest_radius) * aperture_extent(scene->aperture);
    near_far_defocus(scene, &(NearFarMethod){blur_layer, level_for_radius(radius, 1), PARABOLA_REACH}, sink);
}
