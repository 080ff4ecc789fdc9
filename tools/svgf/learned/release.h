// From the filter's result back to the frame's own channels.
#pragma once

#include "image.h"
#include "svgf/inputs.h"

// The result is changed on the way.
SIMD_KERNEL(void, release_row,
            (const Snapshot *current, const Inputs *inputs, bool with_alpha, const Image *result, int y));
// Once all rows are out.
SIMD_KERNEL(void, release_finish, (const Snapshot *current, const Inputs *inputs));
