// A guess at what lies behind blurred foregrounds, which the camera never saw.
#pragma once

#include "defocus/gather/grid.h"

enum { FILL_MOST_LEVELS = 20 };

// Sets up the levels of the guess, for reductions_run, and returns how many there are. `depth_of` gives a
// radius's depth; it is NULL when depths are radii.
int fill_levels(const DefocusScene *scene, const DepthMap *depths, float (*depth_of)(float radius),
                Reduction levels[FILL_MOST_LEVELS]);

// Uses the levels up. The weights are on no fixed scale, and GRID_DEPTH over the weight grows with the
// guess's depth behind focus.
Grid fill_guess(Reduction *levels, int count);
