#include "defocus/gather/texels.h"

#include "base/memory.h"

Texels texels_new(int width, int height) {
    return (Texels){memory_allocate(sizeof(Texel) * (size_t)width * (size_t)height), width, height};
}

Texels texels_from_grid(const Grid *grid) {
    Texels texels = texels_new(grid->width, grid->bottom);
#pragma omp parallel for
    for (int y = 0; y < texels.height; y++) {
        const float *from = grid_row(grid, y, 0);
        ptrdiff_t step = grid->rows.stride;
        for (Texel *to = texels_row(&texels, y), *end = to + texels.width; to < end; to++, from++)
            *to = (Texel){from[0], from[step], from[2 * step], from[3 * step], from[4 * step]};
    }
    return texels;
}

void texels_to_grid(const Texels *texels, const Grid *grid, float gain) {
#pragma omp parallel for
    for (int y = 0; y < texels->height; y++)
        for (int plane = 0; plane < GRID_DEPTH; plane++) {
            const Texel *from = texels_row(texels, y);
            float *to = grid_row(grid, y, plane);
            for (int x = 0; x < texels->width; x++)
                to[x] = from[x][plane] * gain;
        }
}
