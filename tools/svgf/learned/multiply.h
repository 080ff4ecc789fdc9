// The matrix product at the heart of every layer of the U-Net. A lane holds four inputs, as bytes, which one
// instruction multiplies and sums on most processors. Every processor gets the same sums. For *.simd.c files.
#pragma once

#include "simd/vector.h"
#include "weights.h"

// As many outputs and vectors of pixels as the registers can sum at once.
enum { OUTPUTS_AT_ONCE = LANES == 16 ? 8 : 4, VECTORS_AT_ONCE = LANES == 16 ? 3 : 2 };

typedef int16_t vshort __attribute__((vector_size(LANES * 4)));
typedef uint16_t vbyte_pairs __attribute__((vector_size(LANES * 4)));

static inline bool has_dot_product(void) {
#if LANES == 16
    return __builtin_cpu_supports("avx512vnni");
#else
    return false;
#endif
}

// The inputs have no sign and the weights have. These are at most 64, so two products fit 16 bits.
VECTOR_INLINE vint add_products(vint sums, vint inputs, vint weights, bool dot_product) {
#if LANES == 16
    if (dot_product) {
        __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));
        return sums;
    }
#endif
    (void)dot_product;
#if LANES > 4
    typedef __typeof__(X86(set1_epi16)(1)) Register;
    vshort pairs = (vshort)X86(maddubs_epi16)((Register)inputs, (Register)weights);
#else
    vshort pairs = (vshort)((vbyte_pairs)inputs & 255) * ((vshort)((vbyte_pairs)weights << 8) >> 8) +
                   (vshort)((vbyte_pairs)inputs >> 8) * ((vshort)weights >> 8);
#endif
#ifdef X86
    return sums + (vint)X86(madd_epi16)((__typeof__(X86(set1_epi16)(1)))pairs, X86(set1_epi16)(1));
#else
    return vpadalq_s16(sums, pairs);
#endif
}

// OUTPUTS_AT_ONCE outputs from `first` on. `from` is [row][input / 4][`step` pixels], and begins at the first
// pixel's top left tap. `side` and `dot_product` must be constants.
VECTOR_INLINE void multiply(const ByteLayer *layer, int first, int side, bool dot_product,
                            const int32_t *from, ptrdiff_t step,
                            vfloat results[OUTPUTS_AT_ONCE][VECTORS_AT_ONCE]) {
    int within = first % OUTPUT_GROUP, rows = side * layer->inputs / 4;
    const int32_t *weights = layer->weights + (ptrdiff_t)(first - within) * rows * side + within;
    vint sums[OUTPUTS_AT_ONCE][VECTORS_AT_ONCE];
    UNROLLED_FOR (int output = 0; output < OUTPUTS_AT_ONCE; output++)
        UNROLLED_FOR (int vector = 0; vector < VECTORS_AT_ONCE; vector++)
            sums[output][vector] = vsplat_int(layer->offsets[first + output]);
    for (int row = 0; row < rows; row++, from += step)
#pragma GCC unroll 1 // or gcc keeps the next columns' values, and spills the sums
        for (int column = 0; column < side; column++, weights += OUTPUT_GROUP) {
            vint values[VECTORS_AT_ONCE];
            UNROLLED_FOR (int vector = 0; vector < VECTORS_AT_ONCE; vector++)
                values[vector] = (vint)vload(from + column + vector * LANES);
            UNROLLED_FOR (int output = 0; output < OUTPUTS_AT_ONCE; output++)
                UNROLLED_FOR (int vector = 0; vector < VECTORS_AT_ONCE; vector++)
                    sums[output][vector] = add_products(sums[output][vector], values[vector],
                                                        vsplat_int(weights[output]), dot_product);
        }
    UNROLLED_FOR (int output = 0; output < OUTPUTS_AT_ONCE; output++)
        UNROLLED_FOR (int vector = 0; vector < VECTORS_AT_ONCE; vector++)
            results[output][vector] = vfrom_int(sums[output][vector]) * layer->scales[first + output] +
                                      layer->biases[first + output];
}
