#pragma once

#include "defocus/gather/gather.h"
#include "defocus/gather/grid.h"
#include "defocus/silhouettes.h"

typedef struct {
    float threshold; // light above this, in the brightest of R, G and B, may become sprites
    GatherQuality quality;
} SpriteSettings;

DefocusMethod sprites_defocus;

enum { HIGHLIGHT_TILE = 32, OCCLUDER_TILE = 16, MOST_OCCLUDERS = 6 };

typedef struct {
    float x, y, radius;
    float color[3];
    Sprite sprite;
    float occluders[MOST_OCCLUDERS]; // the radii of nearer surfaces that may hide a part of it
    int occluder_count;
} Highlight;

typedef struct {
    Highlight *items;
    int count;
} Highlights;

// highlights.c. Splits the colour into highlights and the `rest`, which sum to it.
Highlights sprites_extract(const DefocusScene *scene, float threshold, Plane rest[3]);

// highlights.simd.c
// The light by which each pixel of a row of one tile stands out, as a fraction of its own. False if none
// does.
SIMD_KERNEL(bool, find_excess,
            (const DefocusScene *scene, const Grid *surroundings, float threshold, int x, int y,
             float excess[HIGHLIGHT_TILE]));
// sprites.simd.c. Adds the part of a highlight that lies in these rows.
SIMD_KERNEL(void, draw_highlight,
            (const Highlight *highlight, const Plane *radii, Span rows, const Plane result[3]));

// Surfaces of a lesser radius than this are clearly in front of the highlight, not on its own slope.
static inline float occluder_limit(const Highlight *highlight) {
    return highlight->radius - 3 * silhouette_step(highlight->radius);
}
