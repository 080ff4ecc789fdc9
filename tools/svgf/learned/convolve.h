// One 3x3 layer of the network, into an image of halves. Beyond the image's edges its input is 0.
#pragma once

#include "image.h"
#include "weights.h"

typedef enum {
    PACKED, // as bytes already, four channels to a word
    PLAIN,  // halves, which are rectified as they are read
    HALVED, // and then averaged over 2x2 pixels
    JOINED, // or added to the coarse image, and rectified again
    READINGS
} Reading;

typedef struct {
    const ByteLayer *layer;
    Reading reading;
    const Image *input, *coarse; // the second has half the size
    const ByteLayer *then;       // a 1x1 layer, for the rectified result; or NULL
} Convolution;

// Fills the rows from `top` up to `bottom`.
SIMD_KERNEL(void, convolve, (const Convolution *convolution, const Image *result, int top, int bottom));
