// Motion toward a neighbouring frame, packed into one 32-bit word a pixel: x and y, 16 bits each, signed.
// A field is a Plane over a frame's window, whose border of 1 repeats the edges.
#pragma once

#include <stdint.h>

#include "motion/vectors.h"
#include "motion/viewpoint.h"
#include "simd/dispatch.h"

#define MOTION_LARGEST 511.0f // pixels a frame; anything faster is unknown

enum {
    MOTION_STEPS = 64, // to a pixel
    MOTION_UNKNOWN = INT32_MIN
};

static inline float motion_of(uint32_t word, int axis) {
    return (float)(int16_t)(word >> 16 * axis) / MOTION_STEPS;
}

// *moves says whether any vector is other than 0.
SIMD_KERNEL(Plane, motion_from_vectors, (const Vectors *vectors, bool *moves));
// For a world that stands still. `nearness` is one over depth, and covers `window`.
SIMD_KERNEL(Plane, motion_from_cameras, (const Plane *nearness, Box window, const CameraMove *move));
// An outline moves with the nearer of its two sides, so each pixel takes the motion of any neighbour that is
// clearly nearer. `nearness` is one over depth.
SIMD_KERNEL(void, motion_follow_outlines, (const Plane *nearness, Plane *field));
// From the window `from` toward the window `to`, given the `opposite` field over `to`. `onward` is the field
// over `from` in the direction of `opposite`, and may be absent.
SIMD_KERNEL(Plane, motion_reverse, (Box from, const Plane *onward, Box to, const Plane *opposite));
