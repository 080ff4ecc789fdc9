// What EXR's ZIP does before deflating: even bytes, then odd bytes, each as its difference from the last.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "simd/dispatch.h"

SIMD_KERNEL(void, bytes_split, (const uint8_t *pairs, uint8_t *even, uint8_t *odd, size_t count));
SIMD_KERNEL(void, bytes_join, (const uint8_t *even, const uint8_t *odd, uint8_t *pairs, size_t count));
enum { BYTE_BIAS = 128 };
// In place. Differences are stored plus the bias; the first byte stays.
SIMD_KERNEL(void, bytes_to_differences, (uint8_t * bytes, size_t count));
// The reverse, for a stretch that follows the byte `before`, which is the bias at the start. Returns its
// last.
SIMD_KERNEL(uint8_t, bytes_from_differences, (uint8_t * bytes, size_t count, uint8_t before));
// Only returns that.
SIMD_KERNEL(uint8_t, bytes_skip_differences, (const uint8_t *bytes, size_t count, uint8_t before));
