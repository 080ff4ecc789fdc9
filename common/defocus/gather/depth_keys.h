// The value by which pixels are sorted into layers: the signed radius, or anything that rises with it.
#pragma once

#include "defocus/defocus.h"

typedef struct {
    int first, end;
} Span;

enum { KEY_TILE_WIDTH = SIMD_MOST_LANES, KEY_TILE_HEIGHT = 4 };

typedef struct {
    Plane plane; // like the scene's
    // The extreme keys of each tile, and in one more column, of each row of tiles. They have no pixels if
    // unknown.
    Plane least, greatest;
} DepthKeys;

// Turns radii into keys. `count` is a multiple of 16.
typedef void KeyMaker(const void *context, float *row, int count);

// Colour is antialiased and depth is not, so pixels just outside a silhouette hold some of the nearer
// surface's colour. They get its key, or they would leave ghost outlines. Without a maker, keys are radii.
DepthKeys depth_keys_new(const DefocusScene *scene, KeyMaker *make, const void *context);
void depth_keys_free(DepthKeys *keys);

// The part of `rows` that may have keys strictly between `low` and `high`. It ends at 0 if none does.
// Rows outside the frame count as its edge.
Span depth_keys_rows(const DepthKeys *keys, Span rows, float low, float high);

SIMD_KERNEL(void, outline_radius_row, (const DefocusScene *scene, int y, float *radii));
SIMD_KERNEL(void, tile_extremes_row, (const DepthKeys *keys, int tile_row));
