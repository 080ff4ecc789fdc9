// The ACES 2.0 output transform, from ACEScg. It works in lightness, colourfulness and hue (J, M and h of
// Hellwig and Fairchild's 2022 model): a tone scale on the first, then two compressions of the second.
#pragma once

#include "color/primaries.h"
#include "simd/dispatch.h"
#include "tonemap/span.h"

enum { ACES2_HUE_STEPS = 8 * 360 };

// What the compressions need to know at one hue.
enum {
    HUE_CUSP_LIGHTNESS, // the display's most colourful colour
    HUE_CUSP_COLORFULNESS,
    HUE_TOP_POWER, // shapes the gamut's boundary from the cusp up to white
    HUE_REACH,     // AP1's colourfulness at peak lightness
    HUE_FACTS
};

typedef struct {
    ColorMatrix scene_to_cones, cones_to_scene, display_to_cones, cones_to_display;
    ColorMatrix responses_to_opponents, opponents_to_responses;
    float peak;        // in units of SDR white
    float scene_limit; // brighter values are clipped first
    float tone_scale, tone_half_light;
    float peak_lightness, grey_lightness;
    float expansion, expansion_threshold, compression, colorfulness_scale;
    float focus_distance, bottom_power;
    _Alignas(16) float hues[ACES2_HUE_STEPS + 2][HUE_FACTS];
} Aces2;

// The gamut is limited to these primaries, and the result is in them.
SIMD_KERNEL(void, aces2_setup, (Aces2 * aces, const Primaries *display, float peak));
SIMD_KERNEL(void, aces2_apply, (const Aces2 *aces, Span *span));
