// Keeps filtered light passes adding up to the picture.
#pragma once

#include "renderers/aovs.h"

// Turns a filtered product back into one of Cycles' light passes. The colour pass is raised a little where it
// would otherwise hide light.
void lobe_divide_row(float *light, float *color, int count);
// A filter may overshoot below 0. The passes of each set settle that among themselves, so that their sum does
// not change. Those that had negative values to begin with are left alone.
void aovs_lift_negatives(const AovList *aovs, const bool *is_signed, Box window);
