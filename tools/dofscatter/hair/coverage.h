// How much of a pixel each of two surfaces covers, from an antialiased depth pass.
//
// Point-sampled depth says which surfaces there are. The antialiased pass is their mean, weighted by
// coverage. That finds a hair which the depth missed, and the sky in a pixel whose depth hit a hair.
#pragma once

#include "defocus/payload.h"
#include "defocus/scene.h"

// Shares that are none.
#define SHARE_UNKNOWN (-1.0f)
#define SHARE_HIGHLIGHT (-2.0f) // the pixel is neither surface's, and says nothing about their colours

typedef struct Coverage {
    Plane share;        // of the nearer surface
    Plane other_radius; // of the surface that the pixel's own depth missed
} Coverage;

// NULL unless the frame has a pass that agrees with its depth.
Coverage *coverage_new(const DefocusScene *scene, const PayloadSource *source, const Canvas *canvas);
void coverage_free(Coverage *coverage);

typedef struct {
    const Plane *radius;
    Plane mean, expected, error; // the pass, what it would be for the pixel's own depth, and how sure that is
    Plane smoothed; // the radii of mixed pixels, which hold more than the one hair that their depth hit
    bool follows_reflections; // so it may lie behind a surface that fills the pixel
} MeanDepth;

SIMD_KERNEL(void, coverage_row, (const MeanDepth *pass, int y, const Coverage *coverage));
// Gives mixed pixels their hair_radius, once all rows are measured.
SIMD_KERNEL(void, widen_mixed_row, (const MeanDepth *pass, int y, const Coverage *coverage));
