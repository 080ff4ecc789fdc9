// Samples the light that arrives at a point in each lane, if nothing is in between.
#pragma once

#include "emitters.h"
#include "light_walk.h"
#include "rays.h"

typedef struct {
    Real3 direction; // toward the light
    vfloat distance; // that must be clear
    Real3 light;     // radiance over density
    vfloat density;  // per steradian; infinite for a light with no size, and 0 where nothing arrives
} Arrivals;

// `pick` chooses the emitter, and (u, v) a point on it. There must be at least one.
Arrivals SIMD(arrivals_from_emitters)(const Emitters *emitters, vint active, const Receivers *receivers,
                                      vfloat pick, vfloat u, vfloat v);
// With which that would have gone from the receivers to these hits on emissive objects.
vfloat SIMD(arrivals_density)(const Emitters *emitters, vint active, const Receivers *receivers,
                              const Hits *hits);
// Only for a sky with a map.
Arrivals SIMD(arrivals_from_sky)(const Sky *sky, vint active, vfloat u, vfloat v);
