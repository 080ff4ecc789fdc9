// Troy Sobotka's original AgX (AgX-S2O3), at its default contrast, from Rec.709 to a display's signal.
#pragma once

#include "color/display.h"
#include "curve.h"
#include "simd/dispatch.h"
#include "tonemap/span.h"

void agx_setup(Curve *contrast);
// `to_display` leads from Rec.709 to the display's primaries.
SIMD_KERNEL(void, agx_apply,
            (const Curve *contrast, const Display *display, const ColorMatrix *to_display, Span *span));
