// Gives each small light to one surface.
//
// Depth is one sample a pixel, so most pixels of a bulb have the depth of what is behind it, or of a hair in
// front. Yet nearly all their light is the bulb's. Blurred at those depths, it would make a halo or a second
// rim.
#pragma once

#include "defocus/scene.h"

enum { HIGHLIGHT_REACH = 5 };   // pixels from a light's peak to surroundings that it does not light
#define HIGHLIGHT_CONTRAST 5.0f // of its peak over those

// Gives all the pixels that such a light dominates the radius of its surface, and lists them in the scene.
void highlights_claim(DefocusScene *scene);

// Puts the radii of those pixels back into a changed copy of row y.
void highlights_keep_radii(const DefocusScene *scene, int y, float *radii);

// For light that is drawn whole at one radius: the rim of a larger light goes with its brightest neighbour.
float highlight_radius(const DefocusScene *scene, ptrdiff_t at);

// Lists the peaks of small lights in row y that have more than one surface around them.
SIMD_KERNEL(int, find_light_peaks, (const DefocusScene *scene, int y, int *columns));
