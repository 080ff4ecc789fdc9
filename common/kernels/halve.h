// Halves a row, for *.simd.c files.
#pragma once

#include "simd/vector.h"

// Lane i filters from[2i], from[2i + 1] and from[2i + 2] by 1 2 1. Repeated, that gives a tent of any width.
VECTOR_INLINE vfloat vhalve(const float *from) {
    vfloat first = vload(from), second = vload(from + LANES);
    vfloat after = veven(vload(from + 2), vload(from + 2 + LANES));
    return (veven(first, second) + after) * 0.25f + vodd(first, second) * 0.5f;
}
