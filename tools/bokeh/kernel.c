#include "kernel.h"

#include <math.h>

#include "base/numbers.h"

void kernel_picture(const Aperture *aperture, int size, Plane planes[4]) {
    float radius = (float)size / 2 * min_float(aperture->squeeze, 1) / (1 + fabsf(aperture->fringe));
    float first = (1 - (float)size) / 2, corner = sqrtf(0.5f);
    Sprite sprites[3];
    Aperture colors[3];
    for (int plane = 0; plane < 3; plane++) {
        colors[plane] = aperture_for_channel(aperture, plane);
        sprites[plane] = aperture_stencil(
            &colors[plane], radius * (1 + aperture->fringe * (float)(1 - plane)), corner, -corner);
    }
    planes_new(planes, 4, size, size, 0);
#pragma omp parallel for
    for (int y = 0; y < size; y++) {
        float *rows[4];
        for (int plane = 0; plane < 4; plane++)
            rows[plane] = plane_row(&planes[plane], y);
        for (int plane = 0; plane < 3; plane++)
            SIMD(sprite_row)(&sprites[plane], first, first + (float)y, size, rows[plane]);
        for (int x = 0; x < size; x++)
            rows[3][x] = max_float(max_float(rows[0][x], rows[1][x]), rows[2][x]);
    }
}
