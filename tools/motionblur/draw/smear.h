// The short blur along a patch's path that joins up the moments at which it is drawn.
#pragma once

#include <stdbool.h>

#include "image/box.h"

enum { MOST_PASSES = 12 };

// A filter of three taps. The side ones lie `along` whole pixels away on the path's main axis.
typedef struct {
    int along;
    float weight; // of each side tap
} Pass;

typedef struct {
    bool is_level; // the main axis is X
    float slope;   // of the other axis over it
    int count;
    Pass passes[MOST_PASSES];
} Smear;

// For moments that lie this far apart, in pixels.
Smear smear_plan(float x, float y);
// The box, grown by the reach of `count` passes from `first`.
Box smear_grow(const Smear *smear, int first, int count, Box box);
