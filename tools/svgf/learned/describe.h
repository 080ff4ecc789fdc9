// What the network sees of the frames' mean. Detail is divided by the contrast around it, so that noise of
// any strength, at any exposure, looks alike.
#pragma once

#include "image.h"
#include "simd/dispatch.h"

enum { DESCRIPTIONS = 32, DESCRIPTION_REACH = 4, DESCRIPTION_SCALE = 32, DESCRIPTION_ZERO = 128 };

// Fills `descriptions` (bytes, four to a word) and `contrast` (one channel of floats, up to 1), from `top` up
// to `bottom`.
SIMD_KERNEL(void, describe,
            (const Image *mean, const Image *statistics, float aliasing, bool one_seed,
             const Image *descriptions, const Image *contrast, int top, int bottom));
