// The sorted method's inner loops.
#pragma once

#include "image/box.h"
#include "optics/aperture.h"

enum { SPLAT_TILE_SIZE = 64, SPLAT_COVERAGE = 4, SPLAT_PLANES = 5 };

typedef struct {
    _Alignas(64) float rows[SPLAT_TILE_SIZE][SPLAT_PLANES][SPLAT_TILE_SIZE];
} SplatTile;

typedef struct {
    Sprite sprite; // has no aperture when `small` is to be used
    float small[3][3];
} Brush;

// Returns the box that it drew in.
SIMD_KERNEL(Box, splat,
            (SplatTile * tile, const Brush *brush, int x, int y, const float values[SPLAT_PLANES]));
// Adds as much of `surface` as keeps the total's coverage at most 1, and clears it.
SIMD_KERNEL(void, blend_under, (SplatTile * total, SplatTile *surface, Box box));
