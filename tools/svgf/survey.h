// What a few thousand pixels reveal about how the frames were rendered.
#pragma once

#include "snapshot.h"

// 1 at one sample a pixel; 0 from about four, and for a frame without noise.
float survey_aliasing(const Snapshot *snapshot);
// How many samples a pixel to reckon with. `stated` is 0 if that is not known; with adaptive sampling it is
// too many.
float survey_samples(const Snapshot *snapshot, double stated);
// Whether the noise stays on the same pixels from one frame to the next.
bool survey_repeated_noise(const Snapshot *earlier, const Snapshot *later);
