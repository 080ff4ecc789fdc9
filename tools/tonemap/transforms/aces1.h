// The ACES 1 output transforms, from ACES2065-1: the reference rendering transform and the 100-nit video
// transform for a dim room, or the single-stage transform of ACES 1.1 for HDR.
#pragma once

#include "color/display.h"
#include "curve.h"
#include "simd/dispatch.h"
#include "tonemap/span.h"

typedef struct {
    ColorMatrix to_rendering; // AP0 to AP1
    ColorMatrix desaturation;
    Curve tone;             // to 0..1 between the display's black and its peak
    float surround_gamma;   // on luminance
    float luminance[3];     // AP1's weights
    ColorMatrix to_limit;   // to the space that clips at 0 and 1
    ColorMatrix to_display; // to units of SDR white
} Aces1;

// `peak` is in units of SDR white, and counts for PQ only.
void aces1_setup(Aces1 *aces, const Display *display, float peak);
SIMD_KERNEL(void, aces1_apply, (const Aces1 *aces, Span *span));
