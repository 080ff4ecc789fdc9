// The matrix product at the heart of every layer. For *.simd.c files.
#pragma once

#include "simd/vector.h"
#include "weights.h"

// As many outputs and vectors of pixels as the registers can sum at once.
enum { OUTPUTS_AT_ONCE = LANES == 16 ? 8 : 4, VECTORS_AT_ONCE = 3 };

// Every output's sum for `vectors` vectors of pixels, without the bias. A layer of `side` 3 reads one pixel
// further on each side. `side` and `vectors` must be constants.
VECTOR_INLINE void multiply(const NetworkLayer *layer, int product, int side, int vectors, const float *from,
                            ptrdiff_t from_step, float *to, ptrdiff_t to_step) {
    ptrdiff_t taps = (ptrdiff_t)layer->inputs * side;
    for (int first = 0; first < layer->outputs; first += OUTPUTS_AT_ONCE) {
        int within = first % OUTPUT_GROUP;
        const float *weights = layer->weights + (product * layer->outputs + first - within) * taps + within;
        vfloat sums[OUTPUTS_AT_ONCE][VECTORS_AT_ONCE];
        UNROLLED_FOR (int output = 0; output < OUTPUTS_AT_ONCE; output++)
            UNROLLED_FOR (int vector = 0; vector < vectors; vector++)
                sums[output][vector] = vsplat(0);
        const float *row = from - side / 2;
        for (int input = 0; input < layer->inputs; input++, row += from_step)
#pragma GCC unroll 1 // or gcc keeps the next columns' values, and spills the sums
            for (int column = 0; column < side; column++, weights += OUTPUT_GROUP) {
                vfloat values[VECTORS_AT_ONCE];
                UNROLLED_FOR (int vector = 0; vector < vectors; vector++)
                    values[vector] = vload(row + column + vector * LANES);
                UNROLLED_FOR (int output = 0; output < OUTPUTS_AT_ONCE; output++)
                    UNROLLED_FOR (int vector = 0; vector < vectors; vector++)
                        sums[output][vector] += weights[output] * values[vector];
            }
        UNROLLED_FOR (int output = 0; output < OUTPUTS_AT_ONCE; output++)
            UNROLLED_FOR (int vector = 0; vector < vectors; vector++)
                vstore(to + (first + output) * to_step + vector * LANES, sums[output][vector]);
    }
}

VECTOR_INLINE vfloat rectify(vfloat value) {
    return vmax(value, vsplat(0));
}
