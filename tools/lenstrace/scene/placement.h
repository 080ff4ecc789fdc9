// Where an object stands in one frame.
#pragma once

#include "scene.h"

typedef struct {
    Basis axes; // of the shape, scaled; neither unit nor always at right angles
    Vector3 origin;
} Placement;

Placement placement_of(const Scene *scene, int object, double frame);

static inline Vector3 placed_point(const Placement *placement, Vector3 local) {
    return vector3_add(placement->origin, basis_to_world(&placement->axes, local));
}
