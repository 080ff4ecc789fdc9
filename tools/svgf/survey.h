// What a few thousand pixels reveal about how the frames were rendered.
#pragma once

#include "snapshot.h"

// The mean size of the noise beside the light: about 0.35 at one sample indoors, and 0 in a clean frame.
float survey_grain(const Snapshot *snapshot);
// Needs snapshot->grain. 1 at one sample a pixel; 0 from about four, and for a frame without noise.
float survey_aliasing(const Snapshot *snapshot, bool has_albedo);
// Whether the noise stays on the same pixels from one frame to the next.
bool survey_repeated_noise(const Snapshot *earlier, const Snapshot *later);
