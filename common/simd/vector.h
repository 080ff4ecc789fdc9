// The vector types, for *.simd.c files only. Arithmetic and comparison use C's operators, with scalars
// allowed on one side; a comparison gives a vint mask of -1 or 0 per lane.
#pragma once

#include <stdint.h>
#include <string.h>

#include "simd/dispatch.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define X86(operation) _mm512_##operation
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define X86(operation) _mm256_##operation
#elif defined(__SSE2__)
#include <emmintrin.h>
#define LANES 4
#define X86(operation) _mm_##operation
#elif defined(__aarch64__)
#include <arm_neon.h>
#define LANES 4
#else
#error "postlens needs x86-64 or aarch64"
#endif

#define VECTOR_INLINE static inline __attribute__((always_inline))
// A short loop of constant length, unrolled so that its arrays of vectors stay in registers.
#define UNROLLED_FOR _Pragma("GCC unroll 32") for

typedef float vfloat __attribute__((vector_size(LANES * 4)));
typedef int32_t vint __attribute__((vector_size(LANES * 4)));
typedef uint32_t vuint __attribute__((vector_size(LANES * 4)));
typedef uint16_t vushort __attribute__((vector_size(LANES * 2)));
typedef uint8_t vuchar __attribute__((vector_size(LANES)));

// Picks elements of two vectors by constants of the type `indices`. gcc before 12 knows only its own
// spelling.
#ifdef __clang__
#define SHUFFLE(indices, ...) __builtin_shufflevector(__VA_ARGS__)
#else
#define SHUFFLE(indices, first, second, ...) __builtin_shuffle(first, second, (indices){__VA_ARGS__})
#endif

// Lists `pattern(lane)` for every lane, for constants and SHUFFLE.
#define LANES_4(pattern, first)                                                                              \
    pattern(first), pattern((first) + 1), pattern((first) + 2), pattern((first) + 3)
#if LANES == 16
#define EACH_LANE(pattern) LANES_4(pattern, 0), LANES_4(pattern, 4), LANES_4(pattern, 8), LANES_4(pattern, 12)
#elif LANES == 8
#define EACH_LANE(pattern) LANES_4(pattern, 0), LANES_4(pattern, 4)
#else
#define EACH_LANE(pattern) LANES_4(pattern, 0)
#endif

VECTOR_INLINE vfloat vsplat(float value) {
    return value - (vfloat){0};
}

VECTOR_INLINE vint vsplat_int(int32_t value) {
    return value + (vint){0};
}

#define LANE_ITSELF(lane) (lane)
// 0, 1, 2, ...
VECTOR_INLINE vfloat vlanes(void) {
    return (vfloat){EACH_LANE(LANE_ITSELF)};
}

VECTOR_INLINE vint vlanes_int(void) {
    return (vint){EACH_LANE(LANE_ITSELF)};
}

// Loads and stores need no alignment.
VECTOR_INLINE vfloat vload(const void *from) {
    vfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

VECTOR_INLINE void vstore(void *to, vfloat value) {
    typedef vfloat unaligned __attribute__((aligned(1)));
    *(unaligned *)to = value; // unlike memcpy, this cannot alias pointers and counters
}

VECTOR_INLINE vfloat vfrom_int(vint value) {
    return __builtin_convertvector(value, vfloat);
}

VECTOR_INLINE vfloat vload_int16(const int16_t *from) {
#if LANES == 16
    return vfrom_int((vint)_mm512_cvtepi16_epi32(_mm256_loadu_si256((const __m256i *)from)));
#elif LANES == 8
    return vfrom_int((vint)_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)from)));
#else
    return (vfloat){from[0], from[1], from[2], from[3]};
#endif
}

// For whole numbers that fit.
VECTOR_INLINE void vstore_int16(int16_t *to, vfloat value) {
    vushort stored = __builtin_convertvector(__builtin_convertvector(value, vint), vushort);
    memcpy(to, &stored, sizeof stored);
}

// Rounds toward zero.
VECTOR_INLINE vint vto_int(vfloat value) {
    return __builtin_convertvector(value, vint);
}

VECTOR_INLINE vint vselect_int(vint mask, vint if_set, vint if_clear) {
    return (mask & if_set) | (~mask & if_clear);
}

VECTOR_INLINE vfloat vselect(vint mask, vfloat if_set, vfloat if_clear) {
    return (vfloat)vselect_int(mask, (vint)if_set, (vint)if_clear);
}

// `value` where the mask is set, else 0.
VECTOR_INLINE vfloat vkeep(vint mask, vfloat value) {
    return (vfloat)(mask & (vint)value);
}

// One bit per lane of a mask.
VECTOR_INLINE unsigned vbits(vint mask) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(X86)
    return (unsigned)X86(movemask_ps)((vfloat)mask);
#else
    return (unsigned)vaddvq_s32(mask & (vint){1, 2, 4, 8});
#endif
}

VECTOR_INLINE bool vany(vint mask) {
    return vbits(mask) != 0;
}

VECTOR_INLINE bool vall(vint mask) {
    return vbits(mask) == (1U << LANES) - 1;
}

// A NaN in `a` gives `b`, here and in vmax.
VECTOR_INLINE vfloat vmin(vfloat a, vfloat b) {
#ifdef X86
    return X86(min_ps)(a, b);
#else
    return vselect(a < b, a, b);
#endif
}

VECTOR_INLINE vfloat vmax(vfloat a, vfloat b) {
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return vselect(a > b, a, b);
#endif
}

// NaN gives `low`.
VECTOR_INLINE vfloat vclamp(vfloat value, float low, float high) {
    return vmin(vmax(value, vsplat(low)), vsplat(high));
}

VECTOR_INLINE vint vclamp_int(vint value, int low, int high) {
    value = vselect_int(value < low, vsplat_int(low), value);
    return vselect_int(value > high, vsplat_int(high), value);
}

VECTOR_INLINE vfloat vabs(vfloat value) {
    return (vfloat)((vint)value & INT32_MAX);
}

VECTOR_INLINE vfloat vcopysign(vfloat magnitude, vfloat sign) {
    return (vfloat)((vint)vabs(magnitude) | ((vint)sign & INT32_MIN));
}

VECTOR_INLINE vint vis_finite(vfloat value) {
    return vabs(value) < __builtin_inff();
}

VECTOR_INLINE vfloat vmix(vfloat from, vfloat to, vfloat amount) {
    return from + (to - from) * amount;
}

VECTOR_INLINE vfloat vsqrt(vfloat value) {
#ifdef X86
    return X86(sqrt_ps)(value);
#else
    return vsqrtq_f32(value);
#endif
}

// For values that fit an int.
VECTOR_INLINE vfloat vfloor(vfloat value) {
#if LANES > 4
    return X86(floor_ps)(value);
#elif defined(X86)
    vfloat whole = vfrom_int(vto_int(value));
    return whole - vkeep(whole > value, vsplat(1));
#else
    return vrndmq_f32(value);
#endif
}

// table[index] in each lane. Plain loads, since the gather instructions are slower on most processors.
VECTOR_INLINE vfloat vgather(const float *table, vint index) {
#define LANE_ENTRY(lane) table[index[lane]]
    return (vfloat){EACH_LANE(LANE_ENTRY)};
}

// value[index] in each lane, for indices below LANES.
VECTOR_INLINE vfloat vpermute(vfloat value, vint index) {
#if LANES == 16
    return _mm512_permutexvar_ps((__m512i)index, value);
#elif LANES == 8
    return _mm256_permutevar8x32_ps(value, (__m256i)index);
#else
    return (vfloat){value[index[0]], value[index[1]], value[index[2]], value[index[3]]};
#endif
}

#define LANE_EVEN(lane) (2 * (lane))
#define LANE_ODD(lane) (2 * (lane) + 1)
#define LANE_ZIP_LOW(lane) ((lane) / 2 + (lane) % 2 * LANES)
#define LANE_ZIP_HIGH(lane) (LANE_ZIP_LOW(lane) + LANES / 2)

// The even and the odd elements of two consecutive vectors, and the way back.
VECTOR_INLINE vfloat veven(vfloat first, vfloat second) {
    return SHUFFLE(vint, first, second, EACH_LANE(LANE_EVEN));
}

VECTOR_INLINE vfloat vodd(vfloat first, vfloat second) {
    return SHUFFLE(vint, first, second, EACH_LANE(LANE_ODD));
}

VECTOR_INLINE vfloat vzip_low(vfloat even, vfloat odd) {
    return SHUFFLE(vint, even, odd, EACH_LANE(LANE_ZIP_LOW));
}

VECTOR_INLINE vfloat vzip_high(vfloat even, vfloat odd) {
    return SHUFFLE(vint, even, odd, EACH_LANE(LANE_ZIP_HIGH));
}

#define VECTOR_REDUCTION(name, combine)                                                                      \
    VECTOR_INLINE float name(vfloat value) {                                                                 \
        UNROLLED_FOR (int distance = LANES / 2; distance; distance /= 2)                                     \
            value = combine(value, vpermute(value, vlanes_int() ^ distance));                                \
        return value[0];                                                                                     \
    }
#define VECTOR_ADD(a, b) ((a) + (b))
VECTOR_REDUCTION(vsum, VECTOR_ADD)
VECTOR_REDUCTION(vleast, vmin)
VECTOR_REDUCTION(vgreatest, vmax)
