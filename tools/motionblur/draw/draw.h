// Draws the patches that cross one tile of the result, from near to far, at each moment of the shutter.
#pragma once

#include "flight.h"

enum { TILE_WIDTH = 192, TILE_HEIGHT = 96 };

typedef struct {
    const Scene *scene;
    const Layers *layers;
    const CellPatches *patches;
    const Plane *values, *result; // four of each
} Drawing;

// What one thread draws on.
typedef struct Easel Easel;

SIMD_KERNEL(Easel *, easel_new, (void));
SIMD_KERNEL(void, easel_free, (Easel * easel));
// The flights are in order.
SIMD_KERNEL(void, draw_tile,
            (const Drawing *drawing, Box tile, const Flight *const *flights, int count, Easel *easel));
