// The radii at which the layered method slices a frame, and the resolution at which it blurs each slice.
//
// Slices are numbered outward from 0 at the focus plane, negative in front of it. They lie half a pixel apart
// up to a radius of 4, and four to an octave beyond. A pixel is shared between the two slices around its
// radius so that the mixed blur has exactly its variance. Each octave past KERNEL_REACH is blurred at half
// the resolution of the one before, so no kernel is wider than 17 cells and the cost hardly grows with
// radius.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/numbers.h"

enum {
    SLICES_PER_OCTAVE = 4,
    KERNEL_REACH = 8,       // in cells
    MOST_KERNEL_REACH = 12, // which is that with the widest fringe
    LAST_FULL_SLICE = 12,   // whose radius is KERNEL_REACH
    LAST_FULL_GUESS = 8,
    LAST_SLICE = 63, // a radius of 57344, past any radius that is allowed times any aperture's extent
    SLICE_COUNT = 2 * LAST_SLICE + 1,
    LEVEL_COUNT = 16
};

__extension__ typedef unsigned __int128 SliceSet;

static inline SliceSet slice_bit(int slice) {
    return (SliceSet)1 << (slice + LAST_SLICE);
}

static inline SliceSet slice_range(int first, int last) {
    return (slice_bit(last) - slice_bit(first)) | slice_bit(last);
}

// These three take a set that is not empty.
static inline int slice_nearest(SliceSet set) {
    unsigned long long low = (unsigned long long)set;
    return (low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((unsigned long long)(set >> 64))) - LAST_SLICE;
}

static inline int slice_farthest(SliceSet set) {
    unsigned long long high = (unsigned long long)(set >> 64);
    return (high ? 127 - __builtin_clzll(high) : 63 - __builtin_clzll((unsigned long long)set)) - LAST_SLICE;
}

static inline int slice_take_nearest(SliceSet *set) {
    int slice = slice_nearest(*set);
    *set &= *set - 1;
    return slice;
}

// Unsigned, in pixels, of the square that holds the aperture.
static inline float slice_reach(int slice) {
    int octave = abs(slice) / SLICES_PER_OCTAVE, step = abs(slice) % SLICES_PER_OCTAVE;
    return octave ? ldexpf((float)(SLICES_PER_OCTAVE + step), octave - 2) : (float)step / 2;
}

// The inverse of slice_position.
static inline float reach_at(float position) {
    float whole = floorf(fabsf(position)), below = slice_reach((int)whole),
          above = slice_reach((int)whole + 1);
    return copysignf(sqrtf(mix_float(below * below, above * above, fabsf(position) - whole)), position);
}

// A cell of level L is 2^L pixels wide, and cell i is centred on pixel i * 2^L. Slices up to `last_full` are
// at level 0.
static inline int slice_level(int slice, int last_full) {
    return divide_up(max_int(abs(slice) - last_full, 0), SLICES_PER_OCTAVE);
}

// The slices at this level (1 or more) on one side of focus.
static inline SliceSet level_slices(int level, bool far, int last_full) {
    int inner = last_full + (level - 1) * SLICES_PER_OCTAVE + 1,
        outer = min_int(inner + SLICES_PER_OCTAVE - 1, LAST_SLICE);
    return inner > LAST_SLICE ? 0 : far ? slice_range(inner, outer) : slice_range(-outer, -inner);
}

#ifdef SIMD_TARGET
#include "simd/vector.h"

// The place of a signed reach among the slices. The slices' radii are the floats with two bits of mantissa.
VECTOR_INLINE vfloat slice_position(vfloat signed_reach) {
    enum { DROPPED_BITS = 21, BITS_OF_TWO = 0x40000000 };
    vfloat reach = vabs(signed_reach);
    vint small = reach < 2;
    vint lower = (vint)(reach + vkeep(small, vsplat(2))) >> DROPPED_BITS;
    vfloat below = (vfloat)(lower << DROPPED_BITS) - vkeep(small, vsplat(2));
    vfloat above = (vfloat)((lower + 1) << DROPPED_BITS) - vkeep(small, vsplat(2));
    vfloat slice = vfrom_int(lower - (BITS_OF_TWO >> DROPPED_BITS) + (~small & SLICES_PER_OCTAVE));
    return vcopysign(slice + (reach * reach - below * below) / (above * above - below * below), signed_reach);
}
#endif
