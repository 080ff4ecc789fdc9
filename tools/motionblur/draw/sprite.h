// A patch as a small picture of its own, smeared along its path by the distance between two moments.
#pragma once

#include "patches.h"
#include "smear.h"

enum {
    MOST_MOMENTS = 16, // at which the patches are drawn
    COVERAGE = 4,      // the plane after the four values, which are premultiplied by it
    SPRITE_PLANES
};

// From the cell's corner.
typedef struct {
    Box box;                      // the outermost pixels are 0
    float *planes[SPRITE_PLANES]; // may be read a vector's length beyond either end
    int stride;
    float *storage;
    size_t capacity;
} Sprite;

typedef struct {
    const Plane *values;
    const SplitCell *splits; // may be NULL
    const CellPatches *patches;
    Box cell;
} SpriteSource;

// Makes the part of the patch that lies in `wanted`, in the sprite's storage. Pixels outside the cell repeat
// its edge.
SIMD_KERNEL(void, sprite_make,
            (Sprite * sprite, const SpriteSource *source, const Patch *patch, Box extent, Box wanted,
             const Smear *smear));
