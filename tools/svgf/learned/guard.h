// Keeps the filter from harming a nearly clean frame. Noise is much the same from one pixel to the next, so a
// change that is far larger than the least one nearby is not noise going, but detail. The more samples, the
// less is allowed.
#pragma once

#include "image.h"
#include "simd/dispatch.h"
#include "svgf/snapshot.h"

enum { GUARD_REACH = 3 };

// 0 for frames with so few samples that they need no guard.
float guard_strictness(const Window *window);
// Each fills one row of two channels. The first has the squared and the signed change from the frame itself,
// in stops.
SIMD_KERNEL(void, measure_change_row,
            (const Snapshot *current, const Image *result, int y, const Image *changes));
// The second has the squares' mean over 3x3 pixels, and the least of that within reach along the row.
SIMD_KERNEL(void, pool_change_row, (const Image *changes, int y, const Image *pooled));
// Moves the result back toward the frame itself.
SIMD_KERNEL(void, guard_row,
            (const Snapshot *current, float strictness, const Image *changes, const Image *pooled, int y,
             const Image *result));
