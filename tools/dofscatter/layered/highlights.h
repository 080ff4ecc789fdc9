// Points of light bright enough that a soft or double rim would show. They are taken out of the slices, and
// drawn one by one at full resolution and at their own radius.
#pragma once

#include "dofscatter/surfaces/surfaces.h"

typedef struct {
    int x, y, slice;
    float transmittance; // of what a deep frame has in front of it
    float light[3];
    Sprite sprite;
} Highlight;

typedef struct {
    Highlight *items; // by slice, then from the top
    int count;
    int first[SLICE_COUNT + 1]; // of each slice, by slice + LAST_SLICE
} Highlights;

// Notes in the surfaces how much of each pixel was taken.
Highlights highlights_extract(const Surfaces *surfaces);
