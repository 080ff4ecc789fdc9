#include "agx.h"

// Draws the primaries toward white, so that bright pure colours fade to white and do not clip.
static const ColorMatrix inset = {{{0.84247906f, 0.07843360f, 0.07922375f},
                                   {0.04232824f, 0.87846864f, 0.07916613f},
                                   {0.04237565f, 0.07843360f, 0.87914297f}}};

void SIMD(agx_apply)(const Curve *contrast, Span *span) {
    for (int x = 0; x < span->count; x += LANES)
        span_store(span, x, vcolor_transform(&inset, vcolor_clamp(span_load(span, x), 0, __builtin_inff())));
    // The curve gives the signal for an sRGB display.
    FOR_EACH_COLOR_VECTOR(at, span)
    vstore(at, vsrgb_decode(curve_value(contrast, vload(at))));
}
