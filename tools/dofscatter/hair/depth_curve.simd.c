#include "depth_curve.h"

#include "optics/depth.h"
#include "simd/math.h"

void SIMD(expect_row)(const DepthCurve *curve, int y, int count, float *depths, float *errors) {
    float down = (float)y - curve->centre[1];
    for (int x = 0; x < count; x += LANES) {
        vfloat depth = vload(depths + x), across = vlanes() + ((float)x - curve->centre[0]);
        vint is_surface = (depth > 1e-12f) & (depth < DEPTH_SKY);
        vfloat expected = vsplat(curve->sky), error = vsplat(curve->sky_error);
        if (vany(is_surface)) {
            vfloat squared = depth * depth * (1 + curve->widening * (across * across + down * down));
            vfloat place =
                vclamp((vlog2(vselect(is_surface, squared, vsplat(1))) / 2 - curve->first) / curve->per_step,
                       0, CURVE_STEPS);
            vint step = vto_int(place);
            expected = vselect(
                is_surface,
                vmix(vgather(curve->values, step), vgather(curve->values + 1, step), place - vfrom_int(step)),
                expected);
            error = vselect(is_surface, vgather(curve->errors, step), error);
        }
        vstore(depths + x, expected);
        vstore(errors + x, error);
    }
}
