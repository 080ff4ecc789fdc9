// Keeps NaN and infinity out of filters, which would spread them.
#pragma once

#include "image/frame.h"
#include "simd/dispatch.h"

#define FINITE_LARGEST 1e18f // leaves room for sums over the largest frame, and for squares

// Like channel_read_row with 0 outside, but NaN and infinity take a neighbour's value, and are added to
// *replaced. `values` needs room for `count` rounded up to 16.
void channel_read_finite_row(const Channel *channel, int x, int y, int count, float *values, long *replaced);

// Caps finite values at FINITE_LARGEST. Returns whether all were finite.
SIMD_KERNEL(bool, cap_row, (float *values, int count));
