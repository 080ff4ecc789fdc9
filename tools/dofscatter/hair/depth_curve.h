// What an antialiased depth pass holds for a surface at any depth. Mist has a start, a range and a falloff
// that no header gives, and is measured along each ray, so all that is fitted to the frame's own smooth
// surfaces.
#pragma once

#include "image/box.h"
#include "image/plane.h"
#include "simd/dispatch.h"

enum { CURVE_STEPS = 255 };

typedef struct {
    float centre[2], widening; // a ray's squared length is 1 + widening times the squared distance from there
    float first, per_step;     // the table runs over the logarithm of distance
    float values[CURVE_STEPS + 2], errors[CURVE_STEPS + 2];
    float sky, sky_error;
    float agreement; // the share of the smooth surfaces that follow the curve closely
    float range;     // of its values over them
} DepthCurve;

// `depth` is point-sampled, and `mean` antialiased; `display` is in their coordinates. False when there is
// too little to go by.
bool depth_curve_fit(const Plane *depth, const Plane *mean, Box known, Box display, DepthCurve *curve);

// Replaces the depths of a row by what the pass would hold there if they filled their pixels.
SIMD_KERNEL(void, expect_row, (const DepthCurve *curve, int y, int count, float *depths, float *errors));
