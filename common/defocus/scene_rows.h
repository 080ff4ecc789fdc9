// Row kernels that turn channels into a DefocusScene. Rows are padded to a multiple of 16 values.
#pragma once

#include "simd/dispatch.h"

// Scales the radii, and widens extremes[]: the least and the greatest radius of the pixels that are not
// empty, and alpha's greatest distance from 1. Empty pixels get infinity. Returns whether there were any.
SIMD_KERNEL(bool, measure_radius_row,
            (float *radius, float *const color[4], int count, float scale, float extremes[3]));

SIMD_KERNEL(void, limit_row, (float *values, int count, float most));

// Multiplies the values by the factors, unless those are NULL, and widens extremes[] (least, greatest).
SIMD_KERNEL(void, measure_product_row, (float *values, const float *factors, int count, float extremes[2]));
