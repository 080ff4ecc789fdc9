// Whether two pixels of one frame show the same smooth surface. For *.simd.c files.
#pragma once

#include "packing.h"

#define TINY 1e-30f

enum { PREFETCH_PIXELS = 48 };

typedef struct {
    vfloat nearness, slope_x, slope_y;
    vint surface;
    vcolor normal;
} Geometry;

// The gentler of the two one-sided slopes, so that a silhouette is not taken for a steep surface.
VECTOR_INLINE vfloat gentler_slope(const float *pixel, ptrdiff_t step) {
    vfloat before = vload(pixel) - vload(pixel - step), after = vload(pixel + step) - vload(pixel);
    return vselect(vabs(before) < vabs(after), before, after);
}

VECTOR_INLINE Geometry geometry_at(const GBuffer *gbuffer, ptrdiff_t at) {
    const float *nearness = gbuffer->nearness.pixels + at;
    vint surface = word_load(&gbuffer->surface, at);
    return (Geometry){vload(nearness), gentler_slope(nearness, 1),
                      gentler_slope(nearness, gbuffer->nearness.stride), surface, normal_fields(surface)};
}

VECTOR_INLINE vint columns_inside(int x, int width) {
    return (vuint)(vlanes_int() + x) < (unsigned)width;
}

// Whether any lane of a tap is in the frame. The others then lie within the planes' margin.
VECTOR_INLINE bool tap_exists(const GBuffer *gbuffer, int x, int y) {
    return x > -LANES && x < gbuffer->width && y >= 0 && y < gbuffer->height;
}

// The 3x3 pixels around `at`, in reading order.
VECTOR_INLINE ptrdiff_t neighbour(const GBuffer *gbuffer, ptrdiff_t at, int tap) {
    return at + (tap / 3 - 1) * gbuffer->surface.stride + tap % 3 - 1;
}

VECTOR_INLINE vint sky_at(const GBuffer *gbuffer, ptrdiff_t at) {
    return is_sky(vload(gbuffer->nearness.pixels + at), word_load(&gbuffer->surface, at));
}
