#include "shading/environment_read.h"

#include "simd/half.h"

bool SIMD(add_finite)(float *sums, const float *values, float weight, int count) {
    vint all_finite = vsplat_int(-1);
    for (int x = 0; x < count; x += LANES) {
        vfloat value = vload(values + x);
        vint finite = vis_finite(value);
        all_finite &= finite;
        vstore(sums + x, vload(sums + x) + weight * vselect(finite, value, vclamp(value, 0, HALF_LARGEST)));
    }
    return vall(all_finite);
}
