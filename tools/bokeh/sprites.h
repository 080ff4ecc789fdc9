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

// A pixel that gave light to a highlight.
typedef struct {
    ptrdiff_t at;
    float excess, color[3]; // the part that it gave, and what it had
} Donor;

typedef struct {
    Highlight *items;
    int count;
    Donor *donors;
    size_t donor_count;
} Highlights;

// highlights.c. Takes the highlights out of the scene's colour, which saves a copy of it; and puts them back,
// and frees them.
Highlights sprites_extract(const DefocusScene *scene, float threshold);
void sprites_return(const DefocusScene *scene, Highlights *highlights);

// highlights.simd.c
// The light by which each pixel of a row of one tile stands out, as a fraction of its own. False if none
// does.
SIMD_KERNEL(bool, find_excess,
            (const DefocusScene *scene, const Grid *surroundings, float threshold, int x, int y,
             float excess[HIGHLIGHT_TILE]));
// sprites.simd.c. Adds the part of a highlight that lies in these rows.
SIMD_KERNEL(void, draw_highlight, (const Highlight *highlight, const Plane *radii, const ResultRows *result));

// Surfaces of a lesser radius than this are clearly in front of the highlight, not on its own slope.
static inline float occluder_limit(const Highlight *highlight) {
    return highlight->radius - 3 * silhouette_step(highlight->radius);
}
