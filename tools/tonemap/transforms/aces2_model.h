// The appearance model and the gamut geometry of ACES 2.0, which its tables and its pixels both use.
#pragma once

#include "aces2.h"

// The model's constants for an adapting luminance of 100 nits, a background of 20 and a dim surround.
#define LUMINANCE_ADAPTATION 0.79370053f // F_L
#define LIGHTNESS_POWER 1.13705602f      // c z = 0.59 (1.48 + sqrt(0.2))
#define WHITE_RESPONSE 0.032368027f      // cone_response(F_L)
#define RESPONSE_POWER 0.42f
#define RESPONSE_HALF 27.13f

#define TONE_CONTRAST 1.15f
#define TONE_FLARE 0.04f
#define CUSP_SMOOTHING 0.12f

// A vcolor of opponents holds the achromatic signal A (1 for SDR white), then a and b, whose length is M.

VECTOR_INLINE vfloat cone_response(vfloat cone) {
    vfloat power = vpow(vabs(cone), vsplat(RESPONSE_POWER));
    return vcopysign(power / (RESPONSE_HALF + power), cone);
}

VECTOR_INLINE vfloat cone_from_response(vfloat response) {
    vfloat size = vmin(vabs(response), vsplat(0.99f));
    return vcopysign(vpow(RESPONSE_HALF * size / (1 - size), vsplat(1 / RESPONSE_POWER)), response);
}

// For greys, in units of SDR white.
VECTOR_INLINE vfloat achromatic_from_light(vfloat light) {
    return cone_response(light * LUMINANCE_ADAPTATION) * (1 / WHITE_RESPONSE);
}

VECTOR_INLINE vfloat lightness_from_achromatic(vfloat achromatic) {
    return 100 * vpow(achromatic, vsplat(LIGHTNESS_POWER));
}

VECTOR_INLINE vfloat achromatic_from_lightness(vfloat lightness) {
    return vpow(lightness * 0.01f, vsplat(1 / LIGHTNESS_POWER));
}

VECTOR_INLINE vfloat colorfulness_of(vcolor opponents) {
    return vsqrt(opponents.g * opponents.g + opponents.b * opponents.b);
}

// From 0 to 360.
VECTOR_INLINE vfloat hue_of(vcolor opponents) {
    vfloat degrees = vatan2(opponents.b, opponents.g) * (180 / PI);
    return degrees + vkeep(degrees < 0, vsplat(360));
}

// A point in the half-plane of one hue.
typedef struct {
    vfloat lightness, colorfulness;
} Shade;

// Colours are compressed along lines that lean toward the focus lightness, less so near black and white.
typedef struct {
    vfloat focus, inverse_distance;
} Projection;

// One of those lines: lightness = axis + slope * colourfulness.
typedef struct {
    vfloat axis, slope;
} Line;

VECTOR_INLINE Projection projection_for(const Aces2 *aces, vfloat lightness, Shade cusp) {
    const float peak = aces->peak_lightness, log10_of_2 = 0.30103f;
    vfloat toward_grey = vmin(1.3f - cusp.lightness * (1 / peak), vsplat(1));
    vfloat threshold = vmix(cusp.lightness, vsplat(peak), vsplat(0.3f));
    vfloat decades = vlog2((peak - threshold) / vmax(peak - lightness, vsplat(1e-4f))) * log10_of_2;
    vfloat gain = 1 + vkeep(lightness > threshold, decades * decades);
    return (Projection){vmix(cusp.lightness, vsplat(aces->grey_lightness), toward_grey),
                        1 / (peak * aces->focus_distance * gain)};
}

// The slope is a quadratic in the axis, with one form on each side of the focus; this solves for the axis.
VECTOR_INLINE Line line_through(const Aces2 *aces, Projection projection, Shade shade) {
    const float peak = aces->peak_lightness;
    vint below = shade.lightness < projection.focus;
    vfloat curvature = projection.inverse_distance / projection.focus;
    vfloat lean = shade.colorfulness * projection.inverse_distance, a = shade.colorfulness * curvature;
    vfloat b = vselect(below, 1 - lean, 1 + lean + peak * a);
    vfloat c = shade.lightness + vkeep(~below, peak * lean);
    vfloat axis = 2 * c / (b + vsqrt(vmax(b * b + vselect(below, a, -a) * 4 * c, vsplat(0))));
    return (Line){axis, vselect(below, axis, peak - axis) * (axis - projection.focus) * curvature};
}

// Where the line meets the display's gamut: power curves from black and from white, rounded at the cusp.
VECTOR_INLINE vfloat gamut_boundary(const Aces2 *aces, Line line, Shade cusp, vfloat cusp_axis,
                                    vfloat top_power) {
    const float peak = aces->peak_lightness;
    vfloat lean = line.slope * cusp.colorfulness;
    vfloat lower =
        cusp_axis * vpow(line.axis / cusp_axis, vsplat(aces->bottom_power)) / (cusp.lightness - lean);
    vfloat upper = (peak - cusp_axis) * vpow((peak - line.axis) / (peak - cusp_axis), top_power) /
                   (peak - cusp.lightness + lean);
    vfloat overlap = vmax(1 - vabs(lower - upper) * (1 / CUSP_SMOOTHING), vsplat(0));
    return cusp.colorfulness * (vmin(lower, upper) - overlap * overlap * overlap * (CUSP_SMOOTHING / 6));
}
