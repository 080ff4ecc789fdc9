// From scene light to a display's signal: an operator and the display's curve or an OpenColorIO view, a LUT,
// or one after the other.
#pragma once

#include "aces1.h"
#include "aces2.h"
#include "cube.h"
#include "tonemap/ocio/cache.h"

typedef enum {
    OPERATOR_SRGB,
    OPERATOR_REINHARD,
    OPERATOR_HABLE,
    OPERATOR_ACES1,
    OPERATOR_ACES2,
    OPERATOR_AGX,
    OPERATOR_NEUTRAL,
    OPERATOR_NONE // the view or the LUT does it all
} Operator;

typedef struct {
    Operator operator_kind;
    DisplayKind display;
    float peak;      // of the display, in units of SDR white
    float white;     // the light that reinhard and hable turn white; 0 for their own default
    const Cube *lut; // may be NULL
    OcioCache *view; // in place of an operator; may be NULL
} TransformSettings;

typedef struct {
    TransformSettings settings;
    const Primaries *input; // what transform_apply expects; NULL when only a LUT knows
    union {
        Aces1 aces1;
        Aces2 aces2;
        Curve agx;
    };
    bool converts; // from the operator's primaries to the display's
    ColorMatrix to_display;
} Transform;

// The caller frees it with memory_free.
Transform *transform_new(TransformSettings settings);
// Takes finite straight colour, and leaves a signal within 0..1.
SIMD_KERNEL(void, transform_apply, (const Transform *transform, Span *span));
