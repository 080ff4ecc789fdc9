// From a part's channels to an environment's texels.
#pragma once

#include "image/frame.h"
#include "shading/environment.h"
#include "simd/dispatch.h"

// Where a part keeps its map.
typedef struct {
    EnvironmentShape shape;
    Box region;
    bool side_by_side; // the faces of a dual paraboloid
    bool bare_rim;     // a round layout from elsewhere, which may hold anything outside its discs
} StoredEnvironment;

// The part's pixels that hold one row of the map.
Box environment_stored_row(const StoredEnvironment *stored, int row);

// Up to four channels; a NULL one reads as 0. Values that are not finite are replaced, with a warning.
// A map much finer than `pitch` radians is shrunk as it is read, which saves most of the time and memory.
Environment environment_read(const StoredEnvironment *stored, Channel *const channels[4], float pitch);

// Adds weighted values to sums, up to the next multiple of 16, and says whether all were finite. NaN counts
// as 0. Infinity is nearly always a sun that overflowed a half, so it stays as bright as a half can be.
SIMD_KERNEL(bool, add_finite, (float *sums, const float *values, float weight, int count));
