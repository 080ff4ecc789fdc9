// What --focus-at focuses on.
#pragma once

#include "radius.h"

// One over the depth of the surface at a pixel, measured over a small area within `window`. A single pixel's
// depth on fur is by chance a hair's or the background's, and would make focus jump from frame to frame.
float focus_area_inverse_depth(const DepthSource *source, Box window, int x, int y);
