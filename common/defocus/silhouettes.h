// Where one surface ends in front of another.
#pragma once

#include "defocus/scene.h"

// The radii of row y, but pixels that hold some of a nearer neighbour's colour get that neighbour's.
SIMD_KERNEL(void, outline_radius_row, (const DefocusScene *scene, int y, float *radii));

#ifdef SIMD_TARGET
#include "simd/vector.h"

// The difference of radii that makes a silhouette. Less than this changes too little to be worth a surface.
VECTOR_INLINE vfloat silhouette_jump(vfloat radius) {
    return 1 + 0.05f * vabs(radius);
}

VECTOR_INLINE vfloat brightness_of(const vfloat color[4]) {
    return vabs(color[0]) + vabs(color[1]) + vabs(color[2]);
}
#endif
