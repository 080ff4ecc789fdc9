// Most renderers filter depth as they filter colour. Along every silhouette it is then a mixture, at which
// there is no surface: too small against a sky of 0, between two surfaces, or beyond both under negative
// lobes. These find out whether that happened, and give each such pixel the depth of a surface beside it.
#pragma once

#include "image/frame.h"
#include "image/plane.h"
#include "simd/dispatch.h"

typedef enum {
    DEPTH_POINT_SAMPLED,
    DEPTH_FILTERED,
    DEPTH_FILTERED_LIKE_ALPHA, // by the very same weights, so dividing by alpha undoes the sky's share
} DepthFilter;

typedef struct {
    const Channel *depth, *alpha; // alpha may be NULL
    Box window;                   // of the picture; depth that is cropped to less is 0 in the rest
    DepthFilter filter;
    float sign;          // -1 where most depth is negative, as along a camera's -Z
    bool has_opaque_sky; // of 0
} StoredDepth;

// Judges from the steps in depth along a sample of rows and columns. `is_filtered` leaves only the kind open.
StoredDepth depth_examine(const Channel *depth, const Channel *alpha, Box window, bool is_filtered);
// A float channel over the window, whose storage the caller frees.
Channel depth_unfiltered(const StoredDepth *stored);
// Both steps. Gives `depth` itself, or else `mended`, whose storage the caller frees either way.
const Channel *depth_mend(const Channel *depth, const Channel *alpha, Box window, bool is_filtered,
                          Channel *mended);

// Three pixels in a line lie on one surface if they are straight, and not steep, within these fractions.
#define SURFACE_MOST_BEND 0.01f
#define SURFACE_MOST_RISE 0.12f

// Gives a pixel its own depth where it lies in such a line both across and down, and else 0. The planes have
// a border of NaN.
SIMD_KERNEL(void, keep_surfaces, (const Plane *depth, int y, const Plane *surfaces));
