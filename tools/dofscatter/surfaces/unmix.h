// Splits silhouette pixels into their two surfaces.
#pragma once

#include "fill.h"

typedef struct {
    vint edge;           // the lanes that lie within two pixels of a silhouette
    vint touches;        // within one
    vint depth_is_front; // whether the pixel's own radius is the front surface's
    vfloat front_radius, back_radius;
    vfloat share, back[4]; // as in Surfaces
} Split;

// Solves for the share and the back surface's values in the edge lanes.
SIMD_KERNEL(void, unmix, (const Surfaces *surfaces, ptrdiff_t at, const Backdrop *backdrop, Split *split));
