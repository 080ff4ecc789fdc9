// The error, smoothed over two pixels, that one pixel in a thousand exceeds, in codes of 255. It shows halos
// and ghosts, which the means average away.
#pragma once

#include "image/plane.h"
#include "tile.h"

double blotch_of(Group group);

typedef struct {
    Filter blur;
    Group group;
    Plane errors; // receives each pixel's largest smoothed error in any channel
} BlotchSettings;

// A TileMeasure, for what it writes.
SIMD_KERNEL(double, blotch_tile, (const Tile *tile, const void *settings));
