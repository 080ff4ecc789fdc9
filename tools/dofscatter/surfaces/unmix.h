// Splits silhouette pixels into their two surfaces.
#pragma once

#include "fill.h"

typedef struct {
    vint edge;           // the lanes that lie within two pixels of a silhouette
    vint touches;        // within one
    vint depth_is_front; // whether the pixel's own radius is the front surface's
    bool near_light;     // one of the scene's small lights is
    vfloat front_radius, back_radius;
    vfloat share, back[4]; // as in Surfaces
} Split;

// Solves for the share and the back surface's values in the edge lanes.
SIMD_KERNEL(void, unmix, (const Surfaces *surfaces, ptrdiff_t at, const Backdrop *backdrop, Split *split));
// The same in lanes whose share is known.
SIMD_KERNEL(void, unmix_measured,
            (const Surfaces *surfaces, ptrdiff_t at, vint lanes, vfloat share, Split *split));

// Of one surface, from the neighbours.
typedef struct {
    vfloat color[4], values[4];
    vfloat power, variance; // the squared size of the colour, and of its likely error
} Estimate;

VECTOR_INLINE vfloat power_of(const vfloat color[4]) {
    return color[0] * color[0] + color[1] * color[1] + color[2] * color[2];
}

// Sets the share and the back surface's values in the `solved` lanes.
VECTOR_INLINE void divide_pixel(const Surfaces *surfaces, ptrdiff_t at, const Estimate *front,
                                const Estimate *back, vfloat share, vint solved, Split *split) {
    vfloat color[4], values[4], limits[4], behind[4], rest = 1 - share;
    load_planes(surfaces->scene->color, at, color);
    load_planes(surfaces->values, at, values);
    // What the mix does not explain goes to each surface in proportion to how unsure its part is.
    vfloat gain = rest * back->variance / (share * share * front->variance + rest * rest * back->variance);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        vfloat own = color[channel];
        vfloat seen = rest * (back->color[channel] +
                              gain * (own - vmix(back->color[channel], front->color[channel], share)));
        // Neither sample may go negative. As a factor, this keeps the blur linear in the values.
        limits[channel] =
            vselect((own >= 0) & (seen > own), own / seen, vkeep((seen >= 0) | (own < 0), vsplat(1)));
        behind[channel] =
            back->values[channel] +
            gain * (values[channel] - vmix(back->values[channel], front->values[channel], share));
        solved &= vis_finite(seen);
    }
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        vfloat limit = surfaces->settings->payload_is_coverage ? limits[3] : limits[channel];
        split->back[channel] = vselect(solved, behind[channel] * limit, split->back[channel]);
    }
    split->share = vselect(solved, share, split->share);
}
