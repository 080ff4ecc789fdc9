// A guess at what lies behind blurred foregrounds, which the camera never saw.
#pragma once

#include "defocus/gather/grid.h"

enum { HIDDEN_MOST_LEVELS = 20 };

// Sets up the levels of the guess, for reductions_run, and returns how many there are. `key_of` gives a
// radius's key; it is NULL when keys are radii.
int hidden_levels(const DefocusScene *scene, const DepthKeys *keys, float (*key_of)(float radius),
                  Reduction levels[HIDDEN_MOST_LEVELS]);

// Uses the levels up. The weights are on no fixed scale, and GRID_KEY over the weight grows with the guess's
// depth behind focus.
Grid hidden_guess(Reduction *levels, int count);
