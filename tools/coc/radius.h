// From depth to the signed radius, a span of pixels at a time.
#pragma once

#include "optics/depth.h"

enum { SPAN = 2048 }; // pixels that are worked on at once: few enough to stay in the first-level cache

// Everything that decides a pixel's depth.
typedef struct {
    const Channel *depth, *alpha; // alpha may be NULL
    DepthEncoding encoding;
    Plane seen; // see_through_depth, which takes the place of the depth
    // Where the matte exceeds the threshold, depth comes from matte_depth, or if that is NULL is a constant.
    const Channel *matte, *matte_depth;
    float matte_threshold, matte_inverse_depth;
    float matte_scale; // NAN, or what the matte multiplies the radius by, in place of all that
} DepthSource;

// A radius that is 0 at one depth, and grows linearly to its full size at another.
typedef struct {
    float sharp_at, per_unit, radius;
} Ramp;

// Depths that coincide make a step. `side` is -1 for a ramp that blurs what is nearer, and 1 otherwise.
Ramp ramp_new(double sharp_at, double full_at, double radius, int side);

typedef struct {
    bool by_ranges;
    float gain, inverse_focus; // the lens, when not by ranges
    Ramp near, far;
    bool has_weapon; // then negative depth, and pixels in the mask, take the weapon's ramp alone
    Ramp weapon;
    const Channel *weapon_mask; // or NULL
    float least, greatest;      // of the result
} RadiusCurve;

// One over a pixel's planar depth, before any matte.
float inverse_depth_at(const DepthSource *source, int x, int y);
void radius_fill(const DepthSource *source, const RadiusCurve *curve, const Channel *radius);

// What the source's and the curve's other channels hold over a span; unset where there is no such channel.
typedef struct {
    _Alignas(64) float matte[SPAN], matte_inverse_depth[SPAN], weapon[SPAN];
} SpanMasks;

// In place, from inverse depth.
void radius_of_span(const DepthSource *source, const RadiusCurve *curve, SpanMasks *masks, int count,
                    float *values);

SIMD_KERNEL(void, scale_by_matte,
            (const float *matte, float scale, const RadiusCurve *curve, int count, float *radii));
SIMD_KERNEL(void, override_depth,
            (const float *matte, float threshold, const float *other, int count, float *inverse));
// In place, from inverse depth. `mask` may be NULL.
SIMD_KERNEL(void, radius_row, (const RadiusCurve *curve, const float *mask, int count, float *values));
