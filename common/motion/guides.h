// What tells one surface from another in a frame, for reading at a sample of its pixels.
#pragma once

#include <stdint.h>

#include "image/box.h"

enum { GUIDE_COUNT = 6 };

typedef struct {
    float values[GUIDE_COUNT]; // such as albedo and normal, scaled so that a difference of 0.3 is plain
    float nearness;            // one over depth; 0 is sky
} Guide;

typedef struct {
    Box window;
    // x and y count from the window's corner, and may lie one past its far edges. Any thread may call it.
    Guide (*read)(const void *source, int x, int y);
    const void *source;
} Guides;

typedef struct {
    int x, y;
} Spot;

// Any run of indices covers the frame evenly: these are the steps of the plastic number's lattice.
static inline Spot survey_spot(int index, int width, int height) {
    uint64_t x = (uint32_t)((uint32_t)index * 3242174889U + (1U << 31));
    uint64_t y = (uint32_t)((uint32_t)index * 2447445414U + (1U << 31));
    return (Spot){(int)(x * (uint64_t)width >> 32), (int)(y * (uint64_t)height >> 32)};
}
