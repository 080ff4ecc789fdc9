// The radius of each sample of a deep frame.
#pragma once

#include "radius.h"

// Gives `radius` its samples, and the part a channel for the radii at ZBack if it has volumes. Depth that has
// no samples in this part counts for all of its pixel's.
void deep_radius_fill(const DepthSource *source, const RadiusCurve *curve, Part *part, Channel *radius);
