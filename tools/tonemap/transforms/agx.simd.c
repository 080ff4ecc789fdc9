#include "agx.h"

// The curve gives the signal for an sRGB monitor. AgX takes that, and a Display P3 one, to be a pure power.
#define MONITOR_POWER 2.2f

// Draws the primaries toward white, so that bright pure colours fade to white and do not clip.
static const ColorMatrix inset = {{{0.84247906f, 0.07843360f, 0.07922375f},
                                   {0.04232824f, 0.87846864f, 0.07916613f},
                                   {0.04237565f, 0.07843360f, 0.87914297f}}};

void SIMD(agx_apply)(const Curve *contrast, const Display *display, const ColorMatrix *to_display,
                     Span *span) {
    for (int x = 0; x < span->count; x += LANES)
        span_store(span, x, vcolor_transform(&inset, vcolor_clamp(span_load(span, x), 0, __builtin_inff())));
    FOR_EACH_COLOR_VECTOR(at, span)
    vstore(at, curve_value(contrast, vload(at)));
    if (display == &displays[DISPLAY_SRGB])
        return;
    FOR_EACH_COLOR_VECTOR(at, span)
    vstore(at, vpow(vload(at), vsplat(MONITOR_POWER)));
    for (int x = 0; x < span->count; x += LANES)
        span_store(span, x, vcolor_clamp(vcolor_transform(to_display, span_load(span, x)), 0, 1));
    FOR_EACH_COLOR_VECTOR(at, span) {
        vfloat signal = display->transfer == TRANSFER_SRGB ? vpow(vload(at), vsplat(1 / MONITOR_POWER))
                                                           : vtransfer_encode(display->transfer, vload(at));
        vstore(at, vclamp(signal, 0, 1));
    }
}
