// The value by which pixels are sorted into layers: the signed radius, or anything that rises with it.
#pragma once

#include "defocus/scene.h"

typedef struct {
    int first, end;
} Span;

enum { DEPTH_TILE_WIDTH = SIMD_MOST_LANES, DEPTH_TILE_HEIGHT = 4 };

typedef struct {
    Plane plane; // like the scene's
    // The extreme depths of each tile, and in one more column, of each row of tiles. They have no pixels if
    // unknown.
    Plane least, greatest;
} DepthMap;

// Turns radii into depths. `count` is a multiple of 16.
typedef void DepthMaker(const void *context, float *row, int count);

// Colour is antialiased and depth is not, so pixels just outside a silhouette hold some of the nearer
// surface's colour. They get its depth, or they would leave ghost outlines. Without a maker, depths are
// radii.
DepthMap depth_map_new(const DefocusScene *scene, DepthMaker *make, const void *context);
void depth_map_free(DepthMap *depths);

// The part of `rows` that may have depths strictly between `low` and `high`. It ends at 0 if none does.
// Rows outside the frame count as its edge.
Span depth_map_rows(const DepthMap *depths, Span rows, float low, float high);

SIMD_KERNEL(void, tile_extremes_row, (const DepthMap *depths, int tile_row));
