#include "tile.h"

#include "simd/vector.h"

// Enough independent sums to keep the multipliers busy.
enum { BLOCK = 8 };

VECTOR_INLINE void convolve(const Filter *filter, int step, int first, int end, const float *from,
                            float *to) {
    for (int y = first; y < end; y++) {
        for (int at = y * TILE_STRIDE; at < y * TILE_STRIDE + TILE_WIDTH; at += BLOCK * LANES) {
            vfloat sums[BLOCK] = {0};
            const float *taps = from + at - filter->radius * step;
            for (int tap = 0; tap <= 2 * filter->radius; tap++, taps += step) {
                UNROLLED_FOR (int index = 0; index < BLOCK; index++) {
                    sums[index] += filter->weights[tap] * vload(taps + index * LANES);
                }
            }
            UNROLLED_FOR (int index = 0; index < BLOCK; index++) {
                vstore(to + at + index * LANES, sums[index]);
            }
        }
    }
}

void SIMD(tile_filter_rows)(const Filter *filter, int height, int extra, const float *from, float *to) {
    convolve(filter, 1, -extra, height + extra, from, to);
}

void SIMD(tile_filter_columns)(const Filter *filter, int height, const float *from, float *to) {
    convolve(filter, TILE_STRIDE, 0, height, from, to);
}
