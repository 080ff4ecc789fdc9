// What happens to each pixel alone, before, between and after the passes.
#pragma once

#include "image.h"
#include "simd/dispatch.h"
#include "svgf/snapshot.h"

enum { CLEAN_REACH = 2 }; // how far around a pixel the frames must agree

// Where frames with their own seeds agree exactly there is no noise, whatever the picture looks like.
// Overrules the outputs there, so that the mean is kept. `last_pass` is the first of that pass's outputs.
SIMD_KERNEL(void, spare_clean_row, (const Image *statistics, int last_pass, int y, const Image *outputs));
// The same for aliased frames, where they agree on something that stands out by stops, such as a small lamp.
SIMD_KERNEL(void, spare_steady_row,
            (const Image *statistics, const Image *contrast, int last_pass, int y, const Image *outputs));
// Moves the mean toward the frame itself, or away from it.
SIMD_KERNEL(void, blend_own_row, (const Snapshot *current, const Image *outputs, int y, const Image *mean));
// Gives the smoothed image back the albedo's detail and a share of the mean, and applies the gains.
SIMD_KERNEL(void, restore_row,
            (const Snapshot *current, const Image *mean, const Image *statistics, const Image *outputs,
             const Image *contrast, int y, const Image *smooth));
