// Where one surface ends in front of another.
#pragma once

#include "defocus/scene.h"

// The radii of row y, but pixels that hold some of a nearer neighbour's colour get that neighbour's.
SIMD_KERNEL(void, outline_radius_row, (const DefocusScene *scene, int y, float *radii));

// Three taps with the variance of a small disc damp detail of one pixel far less than the disc does, and hair
// is such detail. This is the radius whose taps damp it alike, 1 - 2 J1(pi r) / (pi r), to within 2%.
static inline float hair_radius(float radius) {
    float smallness = 1 - radius * radius * (1 / 2.25f);
    return smallness > 0 ? radius * sqrtf(1 + 1.47f * smallness * sqrtf(smallness)) : radius;
}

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
