// The curves between measurements, the networks and weights. For *.simd.c files.
#pragma once

#include "svgf/snapshot_vector.h"

VECTOR_INLINE vfloat rectify(vfloat value) {
    return vmax(value, vsplat(0));
}

// Four inputs of a ByteLayer, rounded and clamped. Where `zero` is 0, that rectifies them.
VECTOR_INLINE vfloat to_bytes(const vfloat values[4], float scale, float zero) {
    vuint word = {0};
    UNROLLED_FOR (int index = 0; index < 4; index++)
        word |= (vuint)vto_int(vclamp(values[index] * scale + (zero + 0.5f), 0, 255)) << 8 * index;
    return (vfloat)word;
}

// A squared difference of any size, as a network's input.
VECTOR_INLINE vfloat level(vfloat square) {
    return rough_log2(square + 1e-5f) * 0.2f + 1.5f;
}

// Good to 1 part in 10000, which is finer than the halves that it is given. A product of two stays finite.
VECTOR_INLINE vfloat grow(vfloat exponent) {
    vfloat stops = vclamp(exponent * 1.44269504f, -80, 20), whole = vfloor(stops), part = stops - whole;
    vfloat curve = 1 + part * (0.6951786f + part * (0.2261586f + part * 0.0786628f));
    return (vfloat)((vuint)curve + ((vuint)vto_int(whole) << 23));
}

VECTOR_INLINE vfloat sigmoid(vfloat logit) {
    vfloat odds = grow(logit);
    return odds / (1 + odds);
}
