// Kass, Lefohn and Owens, "Interactive Depth of Field Using Simulated Diffusion on a GPU" (2006).
// Colour spreads like heat, by implicit steps along each axis in turn. Conductance follows the square of the
// radius, so sharp pixels insulate. The near field is a layer of its own, which conducts past its
// silhouettes.
#include "base/memory.h"
#include "methods.h"

enum { STEPS = 3 }; // one step leaves a spike with long tails; three are close to a Gaussian

static Plane conducting_radii(const BlurLayer *layer) {
    const Grid *grid = &layer->grid;
    if (layer->is_near)
        return layer_radii(layer);
    Plane radii = plane_new(grid->width, grid->bottom, 0);
#pragma omp parallel for
    for (int y = 0; y < grid->bottom; y++) {
        const float *depths = grid_row(grid, y, GRID_DEPTH), *weights = grid_row(grid, y, GRID_WEIGHT);
#pragma omp simd
        for (int x = 0; x < grid->width; x++)
            plane_row(&radii, y)[x] = depths[x] / max_float(weights[x], 1e-20f);
    }
    return radii;
}

static void diffuse(const Diffusion *diffusion) {
    int width = diffusion->texels.width, height = diffusion->texels.height;
    int lines = diffusion->is_vertical ? width : height, length = diffusion->is_vertical ? height : width;
#pragma omp parallel
    {
        float *ratios = memory_allocate(sizeof(float[DIFFUSION_LINES]) * (size_t)length);
#pragma omp for
        for (int first = 0; first < lines; first += DIFFUSION_LINES)
            SIMD(diffuse_lines)(diffusion, (Span){first, min_int(first + DIFFUSION_LINES, lines)}, ratios);
        memory_free(ratios);
    }
}

static void blur_layer(const BlurLayer *layer) {
    Diffusion diffusion = {.radii = conducting_radii(layer)};
    diffusion.texels = texels_from_grid(&layer->grid);
    float squeeze = layer->aperture->squeeze;
    for (int pass = 0; pass < 2 * STEPS; pass++) {
        // A step adds twice its conductance to the variance, which must come to radius^2 / 4.
        diffusion.is_vertical = pass % 2;
        diffusion.scale = 1 / (8 * STEPS * (diffusion.is_vertical ? 1 : squeeze * squeeze));
        diffuse(&diffusion);
    }
    texels_to_grid(&diffusion.texels, &layer->grid, 1);
    memory_free(diffusion.texels.values);
    plane_free(&diffusion.radii);
}

void diffusion_defocus(const DefocusScene *scene, const void *settings, RowSink sink) {
    (void)settings;
    near_far_defocus(scene, &(NearFarMethod){blur_layer, .level = 1}, sink);
}
