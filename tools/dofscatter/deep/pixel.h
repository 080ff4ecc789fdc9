// From one tidy deep pixel to a few layers.
#pragma once

#include "deep/samples.h"

enum { MOST_PIXEL_LAYERS = 32 };

typedef struct {
    float radius, transmittance, alpha, values[4];
} PixelLayer;

// Returns how many there are, at least one. The last has an alpha of 1, and if it is empty an infinite
// radius.
int pixel_layers(DeepPixel pixel, PixelLayer layers[MOST_PIXEL_LAYERS]);
