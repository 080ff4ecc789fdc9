// Packs and unpacks the words of a motion field. For *.simd.c files.
#pragma once

#include "motion/field.h"
#include "simd/vector.h"

VECTOR_INLINE vint motion_pack(vfloat x, vfloat y) {
    vint steps_x = vto_int(vfloor(vclamp(x * MOTION_STEPS + 0.5f, INT16_MIN, INT16_MAX)));
    vint steps_y = vto_int(vfloor(vclamp(y * MOTION_STEPS + 0.5f, INT16_MIN, INT16_MAX)));
    vint known = (vabs(x) < MOTION_LARGEST) & (vabs(y) < MOTION_LARGEST);
    return vselect_int(known, (steps_x & 0xffff) | (vint)((vuint)steps_y << 16), vsplat_int(MOTION_UNKNOWN));
}

VECTOR_INLINE vfloat motion_x(vint word) {
    return vfrom_int((vint)((vuint)word << 16) >> 16) * (1.0f / MOTION_STEPS);
}

VECTOR_INLINE vfloat motion_y(vint word) {
    return vfrom_int(word >> 16) * (1.0f / MOTION_STEPS);
}

// How far the camera's move shifts the points that lie at these pixels, at one over these depths.
VECTOR_INLINE void camera_move_shift(const CameraMove *move, vfloat x, vfloat y, vfloat nearness,
                                     vfloat shift[2]) {
    // The point over its depth, in homogeneous coordinates, which serves for the sky too.
    vfloat point[4] = {(x - move->from.center[0]) / move->from.focal[0],
                       (move->from.center[1] - y) / move->from.focal[1], vsplat(1), nearness};
    vfloat moved[3] = {0};
    for (int axis = 0; axis < 3; axis++)
        for (int term = 0; term < 4; term++)
            moved[axis] += point[term] * move->between.m[term][axis];
    vfloat per_depth = 1 / vmax(moved[2], vsplat(1e-30f));
    shift[0] = move->to.center[0] + moved[0] * per_depth * move->to.focal[0] - x;
    shift[1] = move->to.center[1] - moved[1] * per_depth * move->to.focal[1] - y;
}
