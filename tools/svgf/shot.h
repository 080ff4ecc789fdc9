// One view's memory of the frames so far: those that wait for their future, and those that are past.
#pragma once

#include "debug.h"
#include "motion.h"

typedef struct Shot Shot;

Shot *shot_new(const Settings *settings);
void shot_free(Shot *shot);

// Takes in the next frame. `step` is how many frames later it is than the last, or 0 after a gap.
void shot_add(Shot *shot, const Inputs *inputs, int step);
// The frames around the earliest that waits.
Window shot_window(Shot *shot);
// Denoises the earliest frame that waits, into its own channels. One that is not wanted may be skipped.
// Under settings->debug, the caller frees the result's planes.
Debug shot_advance(Shot *shot, const Inputs *inputs, bool wanted);
