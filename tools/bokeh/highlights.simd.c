#include "sprites.h"

#include "defocus/gather/grid_vector.h"

#define CONTRAST 2.0f // over the surroundings; a bright sky stays below it even at its edge

VECTOR_INLINE vfloat brightest(const vfloat color[3]) {
    return vmax(vmax(color[0], color[1]), color[2]);
}

bool SIMD(find_excess)(const DefocusScene *scene, const Grid *surroundings, float threshold, int x, int y,
                       float excess[HIGHLIGHT_TILE]) {
    bool found = false;
    for (int offset = 0; offset < HIGHLIGHT_TILE && x + offset < scene->radius.width; offset += LANES) {
        vfloat color[3], fraction = {0};
        UNROLLED_FOR (int plane = 0; plane < 3; plane++)
            color[plane] = vload(plane_row(&scene->color[plane], y) + x + offset);
        vfloat own = brightest(color);
        if (vany(own > threshold)) {
            grid_read(surroundings, x + offset, y, 3, color);
            vfloat bar = vmax(brightest(color) * CONTRAST, vsplat(threshold));
            fraction = vkeep(own > bar, 1 - bar / own);
            found |= vany(own > bar);
        }
        vstore(excess + offset, fraction);
    }
    return found;
}
