// The outlines of frameless mirrors and of dark or frosted glass. Such an outline is as sharp as the surface
// itself, however blurred the things that show on both sides of it.
#pragma once

#include "flat_regions.h"
#include "renderers/roles.h"

typedef struct {
    const Layer *color;
    Box window; // of the planes
    const Plane *inverse_depth;
    Plane distance; // to an outline, in pixels; it has no pixels while there is none
} Outlines;

// An EdgeVisitor, whose context is the Outlines.
void outlines_note(void *context, const EdgePoint *points, int count);
// Brings what is seen nearer to the surface toward an outline, so that its blur stays within that. `gain` is
// the lens's, as in optics/lens.h. Frees the distances.
void outlines_limit(Outlines *outlines, float gain, const Plane *seen);
