// Pull and push (Gortler et al., "The Lumigraph", 1996).
//
// Finer levels of the pyramid outweigh coarser ones. The background enters at the finest, and a foreground at
// a level whose texels are a few of its radii apart. So wherever a foreground's blur lets something show
// through, whatever is sharper and close enough to be seen outweighs the foreground itself.
#include "defocus/gather/fill.h"

#include <math.h>

#include "defocus/silhouettes.h"

#define COARSER_WEIGHT 0.08f // of each level against the last

#define SHARP_RADIUS 1.4f // foregrounds that are sharper than this hide nothing worth a guess

enum { FINEST = 2 }; // a finer guess is no better

#define HIGHLIGHT 12.0f // times the typical brightness, which is unlikely to go on behind anything

// The geometric mean over a grid of the pixels that have any light.
static float typical_brightness(const DefocusScene *scene) {
    enum { GRID = 48 };
    Box known = {0, 0, scene->radius.width, scene->radius.height};
    float sum = 0, count = 0;
    for (int y = 0; y < known.height; y += divide_up(known.height, GRID)) {
        for (int x = 0; x < known.width; x += divide_up(known.width, GRID)) {
            float brightness = pixel_brightness(scene->color, y * scene->radius.stride + x);
            sum += brightness > 0 ? log2f(brightness) : 0;
            count += (float)(brightness > 0);
        }
    }
    return exp2f(sum / max_float(count, 1));
}

int fill_levels(const DefocusScene *scene, const DepthMap *depths, float (*depth_of)(float radius),
                Reduction levels[FILL_MOST_LEVELS]) {
    Span rows = {0, depths->plane.height};
    float high = INFINITY, highlight = HIGHLIGHT * typical_brightness(scene);
    int count = 0;
    do {
        float radius = count ? -(float)(1 << (FINEST + count)) / 2 : -SHARP_RADIUS;
        float low = (depth_of ? depth_of(radius) : radius) + 0.5f;
        GridSource source = {scene->color, depths, low, high, 1, highlight};
        levels[count] = reduction_new(source, FINEST + count, SIMD_MOST_LANES);
        high = low - 1;
    } while (++count < FILL_MOST_LEVELS && depth_map_rows(depths, rows, -INFINITY, high + 1).end);
    return count;
}

Grid fill_guess(Reduction *levels, int count) {
#pragma omp parallel
    {
        Plane scratch = grid_scratch(levels->grid.width);
        for (int index = 1; index < count; index++) {
#pragma omp for
            for (int y = 0; y < levels[index].grid.bottom; y++)
                SIMD(grid_add_finer)(&levels[index].grid, y, &levels[index - 1].grid, &scratch);
        }
        for (int index = count - 2; index >= 0; index--) {
#pragma omp for
            for (int y = 0; y < levels[index].grid.bottom; y++)
                SIMD(grid_add_coarser)(&levels[index].grid, y, &levels[index + 1].grid, COARSER_WEIGHT);
        }
        plane_free(&scratch);
    }
    for (int index = 1; index < count; index++)
        plane_free(&levels[index].grid.rows);
    return levels->grid;
}
