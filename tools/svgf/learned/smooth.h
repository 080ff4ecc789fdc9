// The a-trous passes, whose weights the network sets.
#pragma once

#include "image.h"
#include "simd/dispatch.h"

// The network's outputs at a pixel.
enum {
    ALBEDO_TRUST, // how much of the albedo's detail returns after the passes
    COLOR_KEPT,   // the share of the mean that is not smoothed
    ALPHA_KEPT,
    OWN_SHARE,  // of the frame itself, beyond its share in the mean
    OWN_ALBEDO, // how much of the difference between the frame's albedo and the mean's the colour takes on
    GAIN,       // of each component: for detail that only the guides show, and light that the weights lose
    LEARNED_GUIDE = GAIN + 3, // three values that tell surfaces apart, as albedo and normal do
    FIRST_PASS = LEARNED_GUIDE + 3,
    // For each pass: the logit of each pair of opposite taps, and then the logarithm of what a squared
    // difference costs in colour, albedo, normal and the learned guide.
    TAP_PAIRS = 4,
    GUIDE_KINDS = 4,
    PASS_OUTPUTS = TAP_PAIRS + GUIDE_KINDS
};

typedef struct {
    const Image *mean;    // for its albedo and normal
    const Image *outputs; // halves
    int index, spacing;
    // The last pass is not normalised, and its taps may be negative, so that it can sharpen as well as
    // soften.
    bool last;
    float strength; // multiplies every tap but the middle one
} Pass;

// The channels from `first` up to `end`, for the pixels of `to`. `from` must hold the colour.
SIMD_KERNEL(void, smooth_row,
            (const Pass *pass, const Image *from, int first, int end, int y, const Image *to));
