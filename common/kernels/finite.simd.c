#include "kernels/finite.h"

#include "simd/vector.h"

bool SIMD(cap_row)(float *values, int count) {
    vint bad = {0};
    for (int x = 0; x < count; x += LANES) {
        vfloat value = vload(values + x);
        vint finite = vis_finite(value);
        bad |= ~finite & (vlanes_int() < count - x);
        vstore(values + x, vselect(finite, vclamp(value, -FINITE_LARGEST, FINITE_LARGEST), value));
    }
    return !vany(bad);
}
