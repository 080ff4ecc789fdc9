// One channel of floats: what filters work on.
#pragma once

#include <stddef.h>

#include "image/box.h"

// Pixel (0, y) is aligned to 64 bytes. A row may be read and written up to the next multiple of 16 past
// its width, so loops need no tail, and `border` further pixels exist on all four sides of that.
// Planes of the same width and border have the same stride.
typedef struct {
    float *pixels; // pixel (0, 0)
    int width, height, border;
    ptrdiff_t stride; // in floats
    void *storage;
} Plane;

Plane plane_new(int width, int height, int border); // contents undefined
Plane plane_filled(int width, int height, int border, float value);
void plane_free(Plane *plane); // a zeroed Plane is fine
void planes_new(Plane *planes, int count, int width, int height, int border);
void planes_free(Plane *planes, int count);

// These set everything outside width x height: to the nearest pixel, or to a constant.
void plane_extend_edges(const Plane *plane);
void plane_fill_border(const Plane *plane, float value);

static inline float *plane_row(const Plane *plane, int y) {
    return plane->pixels + y * plane->stride;
}

static inline bool plane_is_large(const Plane *plane) {
    return worth_threads((Box){0, 0, plane->width, plane->height});
}
