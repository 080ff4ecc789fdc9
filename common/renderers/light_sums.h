// Finds layers that add up to the colour, which makes them light whatever they are called.
#pragma once

#include "renderers/roles.h"

// Gives the layers of each sum that it finds the same number, from 1, and the others 0. All need R, G and B.
void light_sums_find(const Layer *color, const Layer *layers, int count, int *sums);
