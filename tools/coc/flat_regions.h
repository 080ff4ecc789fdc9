// Finds the flat ones among the connected surfaces that a mask picks out.
#pragma once

#include <stdint.h>

#include "image/plane.h"

typedef enum { MARK_NONE, MARK_CANDIDATE, MARK_VISITED, MARK_FLAT, MARK_FLAT_RIM } Mark;

// A pixel of a region whose neighbour in this direction is not.
typedef struct {
    int x, y, outward[2];
} EdgePoint;

typedef void EdgeVisitor(void *context, const EdgePoint *points, int count);

// `marks` has one for each pixel of `inverse_depth`, which needs a border. Candidates in flat regions become
// MARK_FLAT, and other pixels beside them in the same plane MARK_FLAT_RIM. `focal` is in pixels, and
// `precision` is the depth's relative rounding. `visit_edge` is called for each flat region. Returns their
// number.
int mark_flat_regions(const Plane *inverse_depth, float focal, float precision, uint8_t *marks,
                      EdgeVisitor *visit_edge, void *context);
