// Splits silhouette pixels into their two surfaces.
#pragma once

#include "fill.h"

typedef struct {
    vint edge;           // the lanes that lie within two pixels of a silhouette
    vint touches;        // within one
    vint depth_is_front; // whether the pixel's own radius is the front surface's
    bool near_light;     // one of the scene's small lights is
    vfloat front_radius, back_radius;
    vfloat share;
    const float *dilated; // the greatest radius within a pixel, in rows that are DILATED_WIDTH apart
    float *back;          // the back surface's values, PATCH apart
} Split;

enum {
    UNMIX_REACH = 2,
    NEIGHBOURS = (2 * UNMIX_REACH + 1) * (2 * UNMIX_REACH + 1),
    DILATED_WIDTH = 2 * PATCH
};

// Solves for the share and the back surface's values in the edge lanes.
SIMD_KERNEL(void, unmix, (const Surfaces *surfaces, ptrdiff_t at, const Backdrop *backdrop, Split *split));
// The same in lanes whose share is known.
SIMD_KERNEL(void, unmix_measured, (const Surfaces *surfaces, ptrdiff_t at, const vint *lanes, Split *split));

// Of one surface, from the neighbours.
typedef struct {
    vfloat color[4];
    vfloat power, variance;     // the squared size of the colour, and of its likely error
    vfloat weights[NEIGHBOURS]; // that give the colour, row by row; set only if there are other planes
} Estimate;

// What the back surface's estimate is, if not just its neighbours' mean.
typedef struct {
    const Backdrop *backdrop;
    vint from_backdrop;
    vfloat dimming; // of light
} BackSource;

VECTOR_INLINE bool has_payload(const Surfaces *surfaces) {
    return surfaces->value_count > surfaces->own_count;
}

VECTOR_INLINE vfloat power_of(const vfloat color[4]) {
    return color[0] * color[0] + color[1] * color[1] + color[2] * color[2];
}

// Sets the share and the back surface's values in the `solved` lanes.
SIMD_KERNEL(void, divide_pixel,
            (const Surfaces *surfaces, ptrdiff_t at, const Estimate sides[2], const BackSource *source,
             const vfloat *share, const vint *solved, Split *split));
