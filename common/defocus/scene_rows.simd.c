#include "defocus/scene_rows.h"

#include <math.h>

#include "base/numbers.h"
#include "simd/vector.h"

bool SIMD(measure_radius_row)(float *radius, float *const color[4], int count, float scale,
                              float extremes[2]) {
    vfloat least = vsplat(extremes[0]), greatest = vsplat(extremes[1]);
    vint any_empty = {0};
    for (int x = 0; x < count; x += LANES) {
        vint inside = vlanes_int() < count - x, empty = inside;
        UNROLLED_FOR (int index = 0; index < 4; index++)
            empty &= vload(color[index] + x) == 0;
        vfloat value = vload(radius + x) * scale;
        least = vselect(inside & ~empty, vmin(value, least), least);
        greatest = vselect(inside & ~empty, vmax(value, greatest), greatest);
        any_empty |= empty;
        vstore(radius + x, vselect(empty, vsplat(INFINITY), value));
    }
    extremes[0] = vleast(least);
    extremes[1] = vgreatest(greatest);
    return vany(any_empty);
}

void SIMD(limit_row)(float *values, int count, float most) {
    for (int x = 0; x < count; x += LANES)
        vstore(values + x, vmin(vload(values + x), vsplat(most)));
}
