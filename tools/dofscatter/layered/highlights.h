// Points of light bright enough that a soft or double rim would show. They are taken out of the slices, and
// drawn one by one at full resolution and at their own radius.
#pragma once

#include "dofscatter/surfaces/surfaces.h"

// One pixel, or a few that lie close together for their radius.
typedef struct {
    int slice, column; // of patches
    float x, y;
    float to_sprite;       // from pixels: a larger light's sprite is drawn enlarged, which softens its rim
    float transmittance;   // of what a deep frame has in front of it
    Box box;               // that it lights
    ValueSet values;       // that it has light of
    const float *light;    // by value
    const Sprite *sprites; // by tint
} Highlight;

// Those of one row of patches.
typedef struct {
    SliceSet slices;
    Highlight *items; // by slice, then from the left
    int count;
} HighlightRow;

typedef struct {
    const Surfaces *surfaces;
    SliceSet slices;
    HighlightRow *rows;
    int count;
    float widest_scale; // of the tints
} Highlights;

// Those of a slice that light a box.
typedef struct {
    const Highlight **items;
    int count;
    Box box; // that they light, within that one
} HighlightList;

// Notes in the surfaces how much of each pixel was taken. The tints must outlive the highlights.
Highlights highlights_extract(const Surfaces *surfaces, const Tint *tints, int tint_count);
void highlights_free(Highlights *highlights);
// Reuses the list's memory.
void highlights_find(const Highlights *highlights, int slice, Box box, HighlightList *list);
