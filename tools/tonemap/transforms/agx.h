// Troy Sobotka's original AgX (AgX-S2O3), at its default contrast, from and to Rec.709.
#pragma once

#include "curve.h"
#include "simd/dispatch.h"
#include "tonemap/span.h"

void agx_setup(Curve *contrast);
SIMD_KERNEL(void, agx_apply, (const Curve *contrast, Span *span));
