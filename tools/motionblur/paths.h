// From a frame's vectors and depth to the scene's planes.
#pragma once

#include "scene.h"
#include "simd/dispatch.h"

// One over depth, and 0 for the sky.
SIMD_KERNEL(Plane, nearness_read, (const Channel *depth, const DepthEncoding *encoding, Box window));

// A parabola through the three places that the vectors give, or a line if one direction is absent. The
// scene's path planes hold the backward and the forward vectors until then, and `scales` turns those into
// pixels; a scale of 0 marks an absent direction. Returns whether any vector is other than 0.
SIMD_KERNEL(bool, paths_from_vectors, (const Scene *scene, float scales[DIRECTION_COUNT][2]));

// Limits the paths, puts the faster of two surfaces at one depth in front, and fills the planes' borders.
// Returns how far the fastest pixel strays while the shutter is open.
SIMD_KERNEL(float, paths_finish, (const Scene *scene));
