// Parts each cell into patches: sets of pixels, from any layer, whose paths are one affine function of
// position.
#pragma once

#include "motionblur/layers/layers.h"

enum { MOST_PATCHES = 40 }; // in a cell

// value + across * x + down * y, with x and y counted from the cell's corner.
typedef struct {
    float value, across, down;
} Affine;

typedef struct {
    int cell;
    int label;
    int size; // in pixels; may be 0
    Box box;  // around its pixels, from the cell's corner
    Affine paths[PATH_TERMS];
    float nearness; // of its farthest pixel, by which patches are drawn in order
} Patch;

typedef struct {
    Patch *patches;
    int count;
    // Each pixel's patch in each layer, or 0. NULL if one patch is the whole front layer.
    uint8_t (*labels)[CELL_PIXELS];
} CellPatches;

static inline float affine_at(Affine affine, float x, float y) {
    return affine.value + affine.across * x + affine.down * y;
}

SIMD_KERNEL(CellPatches, patches_find, (const Scene *scene, const Layers *layers, int cell));
