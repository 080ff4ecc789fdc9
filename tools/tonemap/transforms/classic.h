// The operators that are one short formula. Each turns scene light into display light, where 1 is white.
#pragma once

#include "simd/dispatch.h"
#include "tonemap/span.h"

// Reinhard et al. 2002, equation 4, on each channel. `white` may be infinite.
SIMD_KERNEL(void, reinhard_apply, (float white, Span *span));
// Hable 2010, the curve of Uncharted 2.
SIMD_KERNEL(void, hable_apply, (float white, Span *span));
// Khronos PBR Neutral.
SIMD_KERNEL(void, neutral_apply, (Span * span));
