// Guesses the surface that lies hidden behind a vector of pixels.
#pragma once

#include "surfaces.h"

typedef struct {
    vint found;
    vfloat radius;
    vfloat vagueness; // the radius of a blur that would hide the guess's errors
    vfloat color[4];  // of the scene
    vfloat values[4]; // of the planes being blurred
} Backdrop;

// Looks for a radius greater than `beyond`, and replaces the lanes of the backdrop in which that is finite.
// `typical` is the brightness around.
SIMD_KERNEL(void, find_backdrop,
            (const Surfaces *surfaces, int x, int y, const vfloat *beyond, float typical,
             Backdrop *backdrop));

VECTOR_INLINE void backdrop_replace(Backdrop *backdrop, vint lanes, const Backdrop *other) {
    backdrop->found |= lanes;
    backdrop->radius = vselect(lanes, other->radius, backdrop->radius);
    backdrop->vagueness = vselect(lanes, other->vagueness, backdrop->vagueness);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        backdrop->color[channel] = vselect(lanes, other->color[channel], backdrop->color[channel]);
        backdrop->values[channel] = vselect(lanes, other->values[channel], backdrop->values[channel]);
    }
}

VECTOR_INLINE vint same_surface(vfloat radius, vfloat other) {
    return vabs(radius - other) < 3 * silhouette_jump(other);
}
