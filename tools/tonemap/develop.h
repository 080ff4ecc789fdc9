// Takes premultiplied scene light through a transform, minding alpha.
#pragma once

#include "tonemap/transforms/transform.h"

typedef enum {
    ALPHA_PREMULTIPLIED, // for EXR
    ALPHA_STRAIGHT,      // for PNG
    ALPHA_FLATTENED,     // over the background; alpha becomes 1
} AlphaMode;

typedef struct {
    const Transform *transform;
    ColorMatrix to_input; // from the frame's colours to the transform's, with exposure and white balance
    AlphaMode alpha;
    float background[3];              // display light
    const OcioProcessor *input_curve; // makes the frame's colours linear, before `to_input`; may be NULL
} Development;

// Any values may come in. All four rows leave within 0..1.
SIMD_KERNEL(void, develop, (const Development *development, Span *span));

// Adds noise that rounding to `bits` turns into the right average. It depends on the position alone.
SIMD_KERNEL(void, dither, (int bits, int left, int y, Span *span));
