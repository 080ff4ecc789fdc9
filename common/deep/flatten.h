// From a deep part's samples to its pixels.
#pragma once

#include "image/frame.h"

// Gives every channel the pixels of the flattened image. Colour and most else is composited. Depth, radius
// and ids cannot be mixed, and come from the sample at which the pixel reaches half its final alpha.
void deep_flatten(const Part *part);
