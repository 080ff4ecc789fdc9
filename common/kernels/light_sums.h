// Row kernels that keep light passes adding up; see renderers/aov_sums.h.
#pragma once

#include "image/plane.h"
#include "simd/dispatch.h"

SIMD_KERNEL(void, divide_by_color, (float *light, float *color, int count));
// The columns of a padded row that hold all its negative values. They start at a whole vector.
SIMD_KERNEL(Box, find_negatives, (const float *values, int count));
// `terms` has a row for each term's light, and then one for each factor. Raises negative light to 0, and
// scales the rest so that each pixel's sum of products stays.
SIMD_KERNEL(void, lift_terms, (const Plane *terms, int count, Box columns));
