#include "classic.h"

void SIMD(reinhard_apply)(float white, Span *span) {
    float burn = 1 / (white * white);
    FOR_EACH_COLOR_VECTOR(at, span) {
        vfloat light = vclamp(vload(at), 0, white);
        vstore(at, light / (1 + light) * (1 + light * burn));
    }
}

// The published form subtracts the curve's value at black. Here that is cancelled, so black is exactly 0.
VECTOR_INLINE vfloat hable_curve(vfloat x) {
    const float shoulder = 0.15f, linear = 0.50f, angle = 0.10f, toe = 0.20f, toe_top = 0.02f,
                toe_bottom = 0.30f;
    const float black = toe_top / toe_bottom;
    return x * (shoulder * (1 - black) * x + linear * (angle - black)) /
           (x * (shoulder * x + linear) + toe * toe_bottom);
}

void SIMD(hable_apply)(float white, Span *span) {
    const float exposure_bias = 2;
    vfloat scale = 1 / hable_curve(vsplat(white));
    FOR_EACH_COLOR_VECTOR(at, span)
    vstore(at, hable_curve(vclamp(vload(at) * exposure_bias, 0, white)) * scale);
}

void SIMD(neutral_apply)(Span *span) {
    const float fresnel = 0.04f, knee = 0.8f - fresnel, desaturation = 0.15f;
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = vcolor_clamp(span_load(span, x), 0, __builtin_inff());
        vfloat least = vmin(vcolor_least(color), vsplat(2 * fresnel));
        color = vcolor_scale_add(color, vsplat(1), least * least * (1 / (4 * fresnel)) - least);
        // Below the knee, the peak maps to itself and nothing is desaturated.
        vfloat peak = vmax(vcolor_greatest(color), vsplat(knee));
        vfloat new_peak = 1 - (1 - knee) * (1 - knee) / (peak + (1 - 2 * knee));
        vfloat kept = 1 / (desaturation * vmax(peak - new_peak, vsplat(0)) + 1);
        span_store(span, x, vcolor_scale_add(color, kept * new_peak / peak, (1 - kept) * new_peak));
    }
}
