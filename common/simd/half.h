// Vectors to and from 16-bit floats.
#pragma once

#include "simd/vector.h"

#define HALF_LARGEST 65504.0f

VECTOR_INLINE vfloat vload_half(const void *from) {
    vushort stored;
    memcpy(&stored, from, sizeof stored);
#if LANES == 16
    return _mm512_cvtph_ps((__m256i)stored);
#elif LANES == 8
    return _mm256_cvtph_ps((__m128i)stored);
#elif defined(X86)
    vuint bits = __builtin_convertvector(stored, vuint);
    vint magnitude = (vint)(bits & 0x7fff);
    vint normal = (magnitude << 13) + ((127 - 15) << 23);
    normal += (magnitude >= 0x7c00) & ((128 - 16) << 23); // infinity and NaN keep a full exponent
    vfloat value = vselect(magnitude < 0x400, vfrom_int(magnitude) * 0x1p-24f, (vfloat)normal);
    return (vfloat)((vuint)value | (bits & 0x8000) << 16);
#else
    return vcvt_f32_f16((float16x4_t)stored);
#endif
}

// Rounds to nearest even. Finite values must fit a half.
VECTOR_INLINE void vstore_fitting_half(void *to, vfloat value) {
#if LANES > 4
    vushort stored = (vushort)X86(cvtps_ph)(value, _MM_FROUND_TO_NEAREST_INT);
#elif defined(X86)
    vint magnitude = (vint)vabs(value);
    vint normal = (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    // Beside 0.5 a float's last bit is worth 2^-24, the step between subnormal halves.
    vint subnormal = (vint)(vabs(value) + 0.5f) - (vint)vsplat(0.5f);
    vint bits = vselect_int(vabs(value) < 0x1p-14f, subnormal, normal);
    bits = vselect_int(vis_finite(value), bits, 0x7c00 | ((magnitude > 0x7f800000) & 0x200));
    vushort stored = __builtin_convertvector((vuint)bits | ((vuint)value >> 16 & 0x8000), vushort);
#else
    vushort stored = (vushort)vcvt_f16_f32(value);
#endif
    memcpy(to, &stored, sizeof stored);
}

// Finite values stay finite.
VECTOR_INLINE void vstore_half(void *to, vfloat value) {
    vstore_fitting_half(to, vselect(vis_finite(value), vclamp(value, -HALF_LARGEST, HALF_LARGEST), value));
}
