#include "defocus/scene_rows.h"

#include <math.h>

#include "base/numbers.h"
#include "simd/vector.h"

bool SIMD(measure_radius_row)(float *radius, float *const color[4], int count, float scale,
                              float extremes[3]) {
    vfloat least = vsplat(extremes[0]), greatest = vsplat(extremes[1]), clearest = vsplat(extremes[2]);
    vint any_empty = {0};
    for (int x = 0; x < count; x += LANES) {
        vint inside = vlanes_int() < count - x, empty = inside;
        UNROLLED_FOR (int index = 0; index < 4; index++)
            empty &= vload(color[index] + x) == 0;
        vfloat value = vload(radius + x) * scale;
        least = vselect(inside & ~empty, vmin(value, least), least);
        greatest = vselect(inside & ~empty, vmax(value, greatest), greatest);
        clearest = vmax(clearest, vkeep(inside, vabs(1 - vload(color[3] + x))));
        any_empty |= empty;
        vstore(radius + x, vselect(empty, vsplat(INFINITY), value));
    }
    extremes[0] = vleast(least);
    extremes[1] = vgreatest(greatest);
    extremes[2] = vgreatest(clearest);
    return vany(any_empty);
}

void SIMD(limit_row)(float *values, int count, float most) {
    for (int x = 0; x < count; x += LANES)
        vstore(values + x, vmin(vload(values + x), vsplat(most)));
}

void SIMD(measure_product_row)(float *values, const float *factors, int count, float extremes[2]) {
    vfloat least = vsplat(extremes[0]), greatest = vsplat(extremes[1]);
    for (int x = 0; x < count; x += LANES) {
        vfloat value = vload(values + x);
        if (factors) {
            value *= vload(factors + x);
            vstore(values + x, value);
        }
        value = vkeep(vlanes_int() < count - x, value);
        least = vmin(value, least);
        greatest = vmax(value, greatest);
    }
    extremes[0] = vleast(least);
    extremes[1] = vgreatest(greatest);
}
