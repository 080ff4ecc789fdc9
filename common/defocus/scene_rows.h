// Row kernels that turn channels into a DefocusScene. Rows are padded to a multiple of 16 values.
#pragma once

#include "simd/dispatch.h"

// Scales the radii, and widens extremes[] (least, greatest) by those of the pixels that are not empty.
// Empty pixels get infinity. Returns whether there were any.
SIMD_KERNEL(bool, measure_radius_row,
            (float *radius, float *const color[4], int count, float scale, float extremes[2]));

SIMD_KERNEL(void, limit_row, (float *values, int count, float most));
