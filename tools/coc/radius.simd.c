#include "radius.h"

#include "simd/vector.h"

// A soft matte picks one depth or the other. A blend of the two would be a surface that is not there, and
// often one in focus.
void SIMD(override_depth)(const float *matte, float threshold, const float *other, int count,
                          float *inverse) {
    for (int x = 0; x < count; x += LANES)
        vstore(inverse + x, vselect(vload(matte + x) > threshold, vload(other + x), vload(inverse + x)));
}

void SIMD(scale_by_matte)(const float *matte, float scale, const RadiusCurve *curve, int count,
                          float *radii) {
    for (int x = 0; x < count; x += LANES)
        vstore(radii + x, vclamp(vload(radii + x) * (1 + (scale - 1) * vclamp(vload(matte + x), 0, 1)),
                                 curve->least, curve->greatest));
}

VECTOR_INLINE vfloat ramp_radius(Ramp ramp, vfloat depth) {
    return ramp.radius * vclamp((depth - ramp.sharp_at) * ramp.per_unit, 0, 1);
}

void SIMD(radius_row)(const RadiusCurve *shared, const float *mask, int count, float *values) {
    const RadiusCurve curve = *shared;
    for (int x = 0; x < count; x += LANES) {
        vfloat inverse = vload(values + x), radius = curve.gain * (curve.inverse_focus - vabs(inverse));
        if (curve.by_ranges || curve.has_weapon) {
            vfloat depth = 1 / vabs(inverse);
            if (curve.by_ranges)
                radius = ramp_radius(curve.near, depth) + ramp_radius(curve.far, depth);
            if (curve.has_weapon) {
                vint held = mask ? (inverse < 0) | (vload(mask + x) > 0.5f) : inverse < 0;
                radius = vselect(held, ramp_radius(curve.weapon, depth), radius);
            }
        }
        vstore(values + x, vclamp(radius, curve.least, curve.greatest));
    }
}
