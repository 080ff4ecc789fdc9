// Guesses the surface that lies hidden behind a vector of pixels.
#pragma once

#include "surfaces.h"

typedef struct {
    vint found;
    vfloat radius;
    vfloat vagueness; // the radius of a blur that would hide the guess's errors
    vfloat color[4];  // of the scene
    vfloat *values;   // for all the planes being blurred; only those after the scene's own are used
} Backdrop;

enum { DIRECTIONS = 8 };

// What the searches from one patch can find in each direction. Starts with nothing known.
typedef struct {
    unsigned known;
    float bars[DIRECTIONS];  // nothing is found behind a greater radius than this
    float peaks[DIRECTIONS]; // nor at a greater one than this
} Outlook;

// Looks for a radius greater than `beyond`, and replaces the lanes of the backdrop in which that is finite.
// Returns whether it found any.
SIMD_KERNEL(bool, find_backdrop,
            (const Surfaces *surfaces, int x, int y, const vfloat *beyond, Outlook *outlook,
             Backdrop *backdrop));

// All but the values.
VECTOR_INLINE void backdrop_replace(Backdrop *backdrop, vint lanes, const Backdrop *other) {
    backdrop->found |= lanes;
    backdrop->radius = vselect(lanes, other->radius, backdrop->radius);
    backdrop->vagueness = vselect(lanes, other->vagueness, backdrop->vagueness);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++)
        backdrop->color[channel] = vselect(lanes, other->color[channel], backdrop->color[channel]);
}

VECTOR_INLINE vint same_surface(vfloat radius, vfloat other) {
    return vabs(radius - other) < 3 * silhouette_jump(other);
}
