// The layout of a Snapshot's packed words, from the lowest bit up, and scalar readers for sparse surveys.
//
//     colour    red 9, green 9, blue 8, a shared exponent 6
//     albedo    the square roots of red, green and blue, 10 each
//     surface   the normal's x, y and z, 8 each, then 8 of the object id
#pragma once

#include <stdint.h>
#include <string.h>

#include "image/plane.h"

#define COLOR_SMALLEST 0x1p-31f
#define COLOR_LARGEST 0x1p31f
// Added to every albedo: black surfaces still reflect a little, and can be divided by.
#define ALBEDO_FLOOR 0.008f
#define ALBEDO_LARGEST 3.99f

enum { COLOR_EXPONENT_BIAS = 127 - 31 - 8, ALBEDO_ROOT_STEPS = 512, NORMAL_STEPS = 127, NORMAL_ZERO = 128 };

static inline uint32_t word_at(const Plane *plane, int x, int y) {
    uint32_t word;
    memcpy(&word, plane_row(plane, y) + x, sizeof word);
    return word;
}

static inline float color_sum_of(uint32_t word) {
    uint32_t step_bits = ((word >> 26) + COLOR_EXPONENT_BIAS) << 23;
    float step;
    memcpy(&step, &step_bits, sizeof step);
    return (float)((word & 511) + (word >> 9 & 511) + (word >> 17 & 510)) * step;
}

static inline float albedo_root_of(uint32_t word, int component) {
    return (float)(word >> 10 * component & 1023) / ALBEDO_ROOT_STEPS;
}

static inline float normal_of(uint32_t word, int component) {
    return ((float)(word >> 8 * component & 255) - NORMAL_ZERO) / NORMAL_STEPS;
}
