// Low-discrepancy numbers: pairs from the first two Sobol dimensions, each pair shuffled and Owen-scrambled
// by hashing (Burley, "Practical Hash-based Owen Scrambling", 2020).
#pragma once

#include <stdint.h>

#include "simd/dispatch.h"

// What each pair of a path's numbers is for. Those from PAIR_SURFACE on come again at every bounce.
// PAIR_CHOICES picks the emitter and plays roulette.
enum { PAIR_FILM, PAIR_LENS, PAIR_SURFACE, PAIR_EMITTER, PAIR_SKY, PAIR_CHOICES, PAIRS_PER_BOUNCE = 4 };

#define GOLDEN_BITS 0x9E3779B9U
// The finaliser of MurmurHash3, for a number or a vector of them.
#define MIX_BITS(x)                                                                                          \
    ((x) = ((x) ^ (x) >> 16) * 0x85EBCA6BU, (x) = ((x) ^ (x) >> 13) * 0xC2B2AE35U, (x) ^= (x) >> 16)

static inline uint32_t seed_with(uint32_t seed, uint32_t value) {
    seed += (value + 1) * GOLDEN_BITS;
    MIX_BITS(seed);
    return seed;
}

// One pair, in [0, 1), of sample indices[i] of the sequence that seeds[i] names. The first 2^k samples of a
// sequence are stratified. Reads and writes `count` rounded up to the lanes.
SIMD_KERNEL(void, sample_pairs,
            (const uint32_t *seeds, const uint32_t *indices, int pair, int count, float *u, float *v));
