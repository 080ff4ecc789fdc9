// A smooth function of scene light, tabulated evenly within each stop so that a float's bits are the index.
#pragma once

enum {
    CURVE_LOWEST_STOP = -20, // both ACES 1 and AgX are flat outside this range
    CURVE_HIGHEST_STOP = 17,
    CURVE_STEP_BITS = 6, // interpolation errs by a few parts in 100,000
    CURVE_POINTS = ((CURVE_HIGHEST_STOP - CURVE_LOWEST_STOP) << CURVE_STEP_BITS) + 1,
};

typedef struct {
    float values[CURVE_POINTS + 1];
} Curve;

// `function` is given the base-2 logarithm of the light.
void curve_tabulate(Curve *curve, double (*function)(double stops, const void *context), const void *context);

#ifdef SIMD_TARGET
#include "simd/vector.h"

VECTOR_INLINE vfloat curve_value(const Curve *curve, vfloat light) {
    enum { FRACTION_BITS = 23 - CURVE_STEP_BITS };
    light = vclamp(light, 1.f / (1 << -CURVE_LOWEST_STOP), 1 << CURVE_HIGHEST_STOP);
    vint position = (vint)light - ((127 + CURVE_LOWEST_STOP) << 23), index = position >> FRACTION_BITS;
    return vmix(vgather(curve->values, index), vgather(curve->values + 1, index),
                vfrom_int(position - (index << FRACTION_BITS)) * (1.f / (1 << FRACTION_BITS)));
}
#endif
