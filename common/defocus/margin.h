// What lies beyond the edge of a frame. The edge is taken to go on, except for small lights: repeating one of
// those would make it a bright line, and so flash as it reached the edge.
#pragma once

#include "defocus/canvas.h"

// The pixel just outside an edge is a mix of the one inside and another along the same edge.
typedef struct {
    int other;   // from the start of that edge
    float share; // of the other
} MarginPixel;

typedef struct {
    Box known;           // what the frame says something about, in the planes' coordinates
    MarginPixel *pixels; // along the top, bottom, left and right of that
} Margin;

// Methods repeat the outermost pixels of their planes, so a small light on the edge needs a window that is
// larger than the output.
Canvas canvas_with_margin(Box output, const Layer *color, const Channel *radius);

Margin margin_new(const Canvas *canvas, const Layer *color, const Channel *radius);
void margin_free(Margin *margin);

// Sets all of a plane that lies outside the known box, its border too. Values that cannot be mixed, such as
// radii, come from whichever pixel has the greater share.
void margin_fill(const Margin *margin, const Plane *plane, bool mixes);
// Moves any point to the known pixel that stands for it.
void margin_source(const Margin *margin, int *x, int *y);
