// Finds the flat ones among the connected surfaces that a mask picks out.
#pragma once

#include <stdint.h>

#include "image/plane.h"

typedef enum { MARK_NONE, MARK_CANDIDATE, MARK_VISITED, MARK_FLAT, MARK_FLAT_RIM } Mark;

// `marks` has one for each pixel of `inverse_depth`, which needs a border. Candidates in flat regions become
// MARK_FLAT, and other pixels beside them in the same plane MARK_FLAT_RIM. `focal` is in pixels, and
// `precision` is the depth's relative rounding. Returns the number of flat regions.
int mark_flat_regions(const Plane *inverse_depth, float focal, float precision, uint8_t *marks);
