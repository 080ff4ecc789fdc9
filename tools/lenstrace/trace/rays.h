// Traces one ray in each lane.
#pragma once

#include "lanes.h"
#include "world.h"

// The fields of a Material are copied here. A lane that hit nothing holds zeros.
typedef struct {
    vint found, object, triangle, type;
    vfloat distance;
    vfloat margin; // a ray that starts this far off the surface cannot hit it by rounding
    Real3 position;
    Real3 local;       // the position on the shape, before it is placed
    Real3 face_normal; // of the geometry itself. Both normals face the ray
    Real3 normal;      // for shading
    Real3 color;
    vfloat roughness, metalness, intensity;
    vfloat index_ratio; // the far side's index of refraction over the near side's
} Hits;

// Directions are unit vectors.
void SIMD(rays_intersect)(const World *world, vint active, const Real3 *origin, const Real3 *direction,
                          Hits *hits);
// Those of the active lanes where nothing is in the way.
vint SIMD(rays_are_clear)(const World *world, vint active, const Real3 *origin, const Real3 *direction,
                          vfloat distance);
