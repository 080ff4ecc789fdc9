#include "sampler.h"

#include "simd/vector.h"

VECTOR_INLINE vuint reverse_bits(vuint x) {
    x = x << 16 | x >> 16;
    x = (x & 0x00FF00FFU) << 8 | (x >> 8 & 0x00FF00FFU);
    x = (x & 0x0F0F0F0FU) << 4 | (x >> 4 & 0x0F0F0F0FU);
    x = (x & 0x33333333U) << 2 | (x >> 2 & 0x33333333U);
    return (x & 0x55555555U) << 1 | (x >> 1 & 0x55555555U);
}

// Flips each bit by a hash of the bits below it, then reverses: an Owen scramble of the reversed input.
VECTOR_INLINE vuint scramble_and_reverse(vuint x, vuint seed) {
    x ^= x * 0x3D20ADEAU;
    x += seed;
    x *= seed >> 16 | 1;
    x ^= x * 0x05526C56U;
    x ^= x * 0x53A22864U;
    return reverse_bits(x);
}

// The second dimension's matrix is Pascal's triangle modulo 2, which factors into five butterflies.
VECTOR_INLINE vuint second_dimension_reversed(vuint x) {
    x ^= x >> 16;
    x ^= x >> 8 & 0x00FF00FFU;
    x ^= x >> 4 & 0x0F0F0F0FU;
    x ^= x >> 2 & 0x33333333U;
    return x ^ (x >> 1 & 0x55555555U);
}

VECTOR_INLINE vfloat unit_floats(vuint x) {
    return vfrom_int((vint)(x >> 8)) * 0x1p-24f;
}

VECTOR_INLINE vuint derive_seed(vuint seed, uint32_t purpose) {
    seed += (purpose + 1) * GOLDEN_BITS;
    MIX_BITS(seed);
    return seed;
}

void SIMD(sample_pairs)(const uint32_t *seeds, const uint32_t *indices, int pair, int count, float *u,
                        float *v) {
    for (int i = 0; i < count; i += LANES) {
        vuint seed = derive_seed((vuint)vload(seeds + i), (uint32_t)pair);
        vuint shuffled = scramble_and_reverse(reverse_bits((vuint)vload(indices + i)), seed);
        vstore(u + i, unit_floats(scramble_and_reverse(shuffled, derive_seed(seed, 0))));
        vstore(v + i,
               unit_floats(scramble_and_reverse(second_dimension_reversed(shuffled), derive_seed(seed, 1))));
    }
}
