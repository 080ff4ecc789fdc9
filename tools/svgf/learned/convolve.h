// One 3x3 layer of the network, over images of halves. Beyond the image's edges its input is 0.
#pragma once

#include "image.h"
#include "weights.h"

typedef struct {
    const NetworkLayer *layer;
    const Image *input;       // it is rectified as it is read
    bool linear;              // unless this is set
    bool halved;              // it is averaged over 2x2 pixels
    const Image *coarse;      // of half the size, to add to it first; or NULL
    const NetworkLayer *then; // a 1x1 layer, for the rectified result; or NULL
} Convolution;

enum { CONVOLVED_ROWS = 4 }; // are made together

// Fills the rows from `top`, a multiple of that, up to `bottom`.
SIMD_KERNEL(void, convolve, (const Convolution *convolution, const Image *result, int top, int bottom));
