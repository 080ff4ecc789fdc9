#include "aces1.h"

VECTOR_INLINE vfloat saturation_of(vcolor color) {
    vfloat greatest = vcolor_greatest(color), tiny = vsplat(1e-10f);
    return (vmax(greatest, tiny) - vmax(vcolor_least(color), tiny)) / vmax(greatest, vsplat(0.01f));
}

// Lifts dark saturated colours, as film does.
VECTOR_INLINE vcolor add_glow(vcolor color) {
    const float gain = 0.05f, middle = 0.08f, chroma_weight = 1.75f;
    vfloat square =
        color.b * (color.b - color.g) + color.g * (color.g - color.r) + color.r * (color.r - color.b);
    vfloat level = (color.r + color.g + color.b + chroma_weight * vsqrt(vmax(square, vsplat(0)))) * (1.f / 3);
    vfloat darkness = vclamp(middle / vmax(level, vsplat(middle / 2)) - 0.5f, 0, 1);
    vfloat excess = (saturation_of(color) - 0.4f) * 2.5f, rest = vmax(1 - vabs(excess), vsplat(0));
    vfloat colorfulness = 0.5f + 0.5f * vcopysign(1 - rest * rest, excess);
    return vcolor_scale(color, 1 + gain * colorfulness * darkness);
}

// Holds back saturated reds, within a cubic B-spline 135 degrees wide.
VECTOR_INLINE vcolor tame_red(vcolor color) {
    const float knots_per_radian = 4 / (135 * PI / 180), pivot = 0.03f, strength = 0.18f;
    vfloat distance =
        vabs(vatan2(1.7320508f * (color.g - color.b), 2 * color.r - color.g - color.b)) * knots_per_radian;
    vfloat outer = vmax(2 - distance, vsplat(0)), inner = vmax(1 - distance, vsplat(0));
    vfloat weight = 0.25f * outer * outer * outer - inner * inner * inner;
    color.r += weight * saturation_of(color) * (pivot - color.r) * strength;
    return color;
}

void SIMD(aces1_apply)(const Aces1 *aces, Span *span) {
    for (int x = 0; x < span->count; x += LANES)
        span_store(span, x, add_glow(span_load(span, x)));
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = vcolor_clamp(tame_red(span_load(span, x)), 0, __builtin_inff());
        color = vcolor_clamp(vcolor_transform(&aces->to_rendering, color), 0, __builtin_inff());
        span_store(span, x, vcolor_transform(&aces->desaturation, color));
    }
    FOR_EACH_COLOR_VECTOR(at, span)
    vstore(at, curve_value(&aces->tone, vload(at)));
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = span_load(span, x);
        color =
            vcolor_scale(color, vpow(vcolor_dot(aces->luminance, color), vsplat(aces->surround_gamma - 1)));
        color = vcolor_clamp(vcolor_transform(&aces->to_limit, color), 0, 1);
        span_store(span, x, vcolor_transform(&aces->to_display, color));
    }
}
