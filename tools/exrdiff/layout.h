// What two parts must agree on for equal numbers to mean equal pictures.
#pragma once

#include "image/frame.h"
#include "renderers/color_space.h"
#include "scores.h"

ColorSpace part_color_space(const Part *part);

// Adds a failure, once, for each disagreement. Returns whether their pixels can be compared.
bool layouts_check(const Part *test, const Part *reference, bool with_primaries, FrameResult *result);
// Grows both data windows to the box around the two, with zeros. Returns whether either grew.
bool layouts_pad(Part *test, Part *reference, const char *origin);
