// Structural similarity (Wang, Bovik, Sheikh and Simoncelli 2004), taken on the channel's curve.
#pragma once

#include "tile.h"

double ssim_mean(const ChannelPair *pair);

typedef struct {
    Filter window;
    ChannelKind kind;
} SsimSettings;

// A TileMeasure of 1 - SSIM.
SIMD_KERNEL(double, ssim_tile, (const Tile *tile, const void *settings));
