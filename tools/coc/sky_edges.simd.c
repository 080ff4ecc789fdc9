#include "sky_edges.h"

#include "simd/vector.h"

void SIMD(divide_by_coverage)(const float *alpha, int count, float *values) {
    for (int x = 0; x < count; x += LANES) {
        vfloat coverage = vload(alpha + x), depth = vload(values + x);
        vstore(values + x, vselect((coverage > 0) & (coverage < 1), depth / coverage, depth));
    }
}

VECTOR_INLINE vint is_near_sky(const Strip *strip, int x) {
    vint near_sky = {0};
    for (int row = 0; row < PATCH; row++)
        for (int column = 0; column < PATCH; column++)
            near_sky |= vload(strip->rows[row] + x + column) == 0;
    return near_sky;
}

int SIMD(find_ramps)(const Strip *strip, int count, int *places) {
    int found = 0;
    for (int x = 0; x < count; x += LANES) {
        vfloat depth = vload(strip->rows[REACH] + x + REACH), nearest = depth, farthest = depth;
        UNROLLED_FOR (int index = 0; index < 9; index++) {
            vfloat neighbor = vload(strip->rows[REACH - 1 + index / 3] + x + REACH - 1 + index % 3);
            nearest = vmin(neighbor, nearest);
            farthest = vmax(neighbor, farthest);
        }
        vint on_ramp = (depth > 0) & (farthest > depth * RAMP_RISE) & (depth > nearest * RAMP_RISE);
        if (!vany(on_ramp))
            continue;
        on_ramp &= is_near_sky(strip, x) & (vlanes_int() < count - x);
        for (unsigned lanes = vbits(on_ramp); lanes; lanes &= lanes - 1)
            places[found++] = x + __builtin_ctz(lanes);
    }
    return found;
}
