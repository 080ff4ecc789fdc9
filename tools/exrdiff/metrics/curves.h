// The scale on which PSNR, SSIM and flicker are taken, for *.simd.c files only. Both curves are odd and
// never level off, so neither negative values nor highlights can hide an error.
#pragma once

#include "color/vector_color.h"
#include "exrdiff/channel_pair.h"

#define LN_2 0.69314718f
// Light follows x / (1 + x) and the sRGB curve up to the knee, then a logarithm with the same slope.
#define KNEE 4.0f
#define GAIN_PER_STOP 0.05552875f

VECTOR_INLINE vfloat vlight_curve(vfloat magnitude) {
    vfloat low = vmin(magnitude, vsplat(KNEE)), shown = vsrgb_encode(low / (1 + low));
    vint bright = magnitude > KNEE;
    return vany(bright) ? shown + vkeep(bright, GAIN_PER_STOP * vlog2(magnitude * (1 / KNEE))) : shown;
}

// Straight up to 1; beyond that, errors count in proportion to the value.
VECTOR_INLINE vfloat vdata_curve(vfloat magnitude) {
    vint large = magnitude > 1;
    return vany(large) ? vselect(large, 1 + LN_2 * vlog2(magnitude), magnitude) : magnitude;
}

// For finite values.
VECTOR_INLINE vfloat vcurve(vfloat value, ChannelKind kind) {
    return vcopysign(kind == KIND_LIGHT ? vlight_curve(vabs(value)) : vdata_curve(vabs(value)), value);
}

// One pixel counts for no more than black against white: depth's sky at 1e10 would swamp the rest.
VECTOR_INLINE vfloat vcurve_error(vfloat test, vfloat reference, ChannelKind kind) {
    return vkeep(test != reference, vclamp(vcurve(test, kind) - vcurve(reference, kind), -1, 1));
}

// Sets both to 0 where either is NaN or infinite, and returns where they were finite.
VECTOR_INLINE vint vdrop_non_finite(vfloat *test, vfloat *reference) {
    vint finite = vis_finite(*test) & vis_finite(*reference);
    *test = vkeep(finite, *test);
    *reference = vkeep(finite, *reference);
    return finite;
}
