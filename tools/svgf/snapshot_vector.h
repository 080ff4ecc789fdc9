// Between a Snapshot's pixels and vectors of one channel each. For *.simd.c files.
#pragma once

#include "simd/half.h"
#include "simd/math.h"
#include "snapshot.h"

// Exchanges lanes and vectors.
VECTOR_INLINE void transpose(vfloat square[LANES]) {
    UNROLLED_FOR (int round = 1; round < LANES; round *= 2) {
        vfloat zipped[LANES];
        UNROLLED_FOR (int index = 0; index < LANES / 2; index++) {
            zipped[2 * index] = vzip_low(square[index], square[index + LANES / 2]);
            zipped[2 * index + 1] = vzip_high(square[index], square[index + LANES / 2]);
        }
        UNROLLED_FOR (int index = 0; index < LANES; index++)
            square[index] = zipped[index];
    }
}

// LANES channels from `first` on, of the pixels from (x, y) rightward. Past the row's end or the pixel's last
// channel they hold other pixels' values.
VECTOR_INLINE void snapshot_load(const Snapshot *snapshot, int x, int y, int first, vfloat channels[LANES]) {
    const uint16_t *pixel = snapshot_pixel(snapshot, x, y) + first;
    UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
        channels[lane] = vload_half(pixel + (ptrdiff_t)lane * snapshot->channel_count);
    transpose(channels);
}

// log2 from a float's bits alone: exact at each stop, and straight between.
VECTOR_INLINE vfloat rough_log2(vfloat positive) {
    return vfrom_int((vint)positive - (127 << 23)) * 0x1p-23f;
}

// Exposed light on the scale that the network sees: linear near black, in stops above, and alike either side
// of 0.
VECTOR_INLINE vfloat compress(vfloat light) {
    // A cubic takes out the rough logarithm's kinks, to 0.001 of a stop.
    vfloat value = 1 + vabs(light) * 32, part = (vfloat)(((vint)value & 0x7fffff) | 127 << 23) - 1;
    return vcopysign(rough_log2(value) + part * (1 - part) * (0.4229f - 0.1564f * part), light);
}

// Much the same, for less.
VECTOR_INLINE vfloat compress_roughly(vfloat light) {
    return vfrom_int((vint)(vabs(light) + 1.0f / 32) - (122 << 23)) * 0x1p-23f;
}
