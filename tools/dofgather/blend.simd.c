#include "defocus/gather/grid_vector.h"
#include "methods.h"
#include "parabola.h"

void SIMD(blur_grid_row)(const Grid *from, const Grid *to, int y, float radius, bool is_vertical) {
    Parabola kernel = parabola_of(vsplat(radius));
    int reach = (int)kernel.reach[0];
    for (int x = 0; x < from->width; x += LANES) {
        vfloat sums[GRID_PLANES] = {0};
        for (int offset = -reach; offset <= reach; offset++) {
            const float *values = is_vertical ? grid_row(from, clamp_int(y + offset, 0, from->bottom - 1), 0)
                                              : grid_row(from, y, 0) + offset;
            vfloat weight = kernel.peak - kernel.curvature * ((float)offset * (float)offset);
            UNROLLED_FOR (int plane = 0; plane < GRID_PLANES; plane++)
                sums[plane] += weight * vload(values + plane * from->rows.stride + x);
        }
        UNROLLED_FOR (int plane = 0; plane < GRID_PLANES; plane++)
            vstore(grid_row(to, y, plane) + x, sums[plane]);
    }
    for (int plane = 0; plane < GRID_PLANES; plane++)
        grid_extend_row(to, grid_row(to, y, plane));
}

// The centre, and four squares of 2x2 set around it like a pinwheel: on a GPU, five reads.
VECTOR_INLINE vfloat small_blur(const float *centre, ptrdiff_t stride) {
    const ptrdiff_t corners[] = {-2 * stride, -stride - 2, stride - 1, 1};
    vfloat sum = vload(centre);
    UNROLLED_FOR (int index = 0; index < 4; index++) {
        const float *square = centre + corners[index];
        sum += (vload(square) + vload(square + 1)) + (vload(square + stride) + vload(square + stride + 1));
    }
    return sum * (1.0f / 17);
}

VECTOR_INLINE void read_blur(const Blend *blend, int size, int x, int y, vfloat farness, vfloat color[4]) {
    vfloat far[GRID_WEIGHT + 1];
    grid_read(&blend->all[size], x, y, 4, color);
    grid_read(&blend->far[size], x, y, GRID_WEIGHT + 1, far);
    vfloat share = farness / vmax(far[GRID_WEIGHT], vsplat(1e-20f));
    UNROLLED_FOR (int plane = 0; plane < 4; plane++)
        color[plane] = color[plane] * (1 - share * far[GRID_WEIGHT]) + far[plane] * share;
}

static void paint_row(const Blend *blend, int y, const ResultRows *result) {
    for (int x = 0; x < result->width; x += LANES) {
        vfloat near[GRID_PLANES], medium[4], large[4], steps[BLEND_SIZES - 1];
        grid_read(&blend->near, x, y, GRID_PLANES, near);
        vfloat own = vload(plane_row(&blend->depths.plane, y) + x), radius = vmax(near[GRID_DEPTH], own);
        vfloat farness = vclamp(own / vmax(near[GRID_DEPTH], vsplat(1e-3f)) - 1, 0, 1);
        read_blur(blend, 0, x, y, farness, medium);
        read_blur(blend, 1, x, y, farness, large);
        UNROLLED_FOR (int size = 0; size < BLEND_SIZES - 1; size++)
            steps[size] = vclamp(
                (radius - blend->radii[size]) * (1 / (blend->radii[size + 1] - blend->radii[size])), 0, 1);
        UNROLLED_FOR (int plane = 0; plane < 4; plane++) {
            const float *sharp = plane_row(&blend->scene->color[plane], y) + x;
            vfloat color = vload(sharp) * (1 - steps[0]) + medium[plane] * (steps[1] - steps[2]) +
                           large[plane] * steps[2];
            if (vany(steps[0] > steps[1]))
                color += small_blur(sharp, blend->depths.plane.stride) * (steps[0] - steps[1]);
            vstore(result_row(result, plane, y) + x, color);
        }
    }
}

void SIMD(blend_rows)(const void *blend, const ResultRows *result) {
    for (int y = result->top; y < result->end; y++)
        paint_row(blend, y, result);
}
