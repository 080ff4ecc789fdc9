#include "methods.h"
#include "parabola.h"

void SIMD(separable_kernels_row)(const SeparablePass *pass, int y) {
    const Grid *grid = pass->from;
    vfloat reach = vsplat(-1);
    for (int x = -grid->border; x < round_up(grid->width, SIMD_MOST_LANES) + grid->border; x += LANES) {
        vfloat weight = vload(grid_row(grid, y, GRID_WEIGHT) + x);
        Parabola kernel = parabola_of(vload(grid_row(grid, y, GRID_DEPTH) + x) * pass->scale /
                                      vmax(weight, vsplat(1e-20f)));
        vstore(plane_row(&pass->peak, y) + x, kernel.peak);
        vstore(plane_row(&pass->curvature, y) + x, kernel.curvature);
        reach = vselect(weight > 0, vmax(reach, kernel.reach), reach);
    }
    pass->reach[y] = (int)vgreatest(reach);
}

// A row or column offset that some sample reaches across.
typedef struct {
    const float *values, *peak, *curvature;
    float squared_offset;
} Tap;

static int list_taps(const SeparablePass *pass, int y, Tap *taps) {
    int count = 0;
    for (int offset = -PARABOLA_REACH; offset <= PARABOLA_REACH; offset++) {
        int row = pass->is_vertical ? clamp_int(y + offset, 0, pass->from->bottom - 1) : y;
        int x = pass->is_vertical ? 0 : offset;
        if (max_int(offset, -offset) <= pass->reach[row])
            taps[count++] = (Tap){grid_row(pass->from, row, 0) + x, plane_row(&pass->peak, row) + x,
                                  plane_row(&pass->curvature, row) + x, (float)(offset * offset)};
    }
    return count;
}

void SIMD(separable_row)(const SeparablePass *pass, int y) {
    Tap taps[2 * PARABOLA_REACH + 1];
    int count = list_taps(pass, y, taps);
    ptrdiff_t step = pass->from->rows.stride;
    for (int x = 0; x < pass->from->width; x += LANES) {
        vfloat sums[GRID_PLANES] = {0};
        for (const Tap *tap = taps; tap < taps + count; tap++) {
            vfloat weight =
                vmax(vload(tap->peak + x) - vload(tap->curvature + x) * tap->squared_offset, vsplat(0));
            UNROLLED_FOR (int plane = 0; plane < GRID_PLANES; plane++)
                sums[plane] += weight * vload(tap->values + plane * step + x);
        }
        UNROLLED_FOR (int plane = 0; plane < GRID_PLANES; plane++)
            vstore(grid_row(pass->to, y, plane) + x, sums[plane]);
    }
    for (int plane = 0; plane < GRID_PLANES; plane++)
        grid_extend_row(pass->to, grid_row(pass->to, y, plane));
}
