// How a shot's frames are numbered, and which are missing from it.
#pragma once

#include "sequence/frame_list.h"

// The step that at least half of the frames are apart: 1 on ones, 2 on twos. 0 for a handful of picked
// frames.
int frame_list_step(const FrameList *list);
// How many frames of that step are missing just before the one at `index`.
int frames_missing_before(const FrameList *list, int step, int index);
// Says which frames `name` lacks, if any.
void warn_of_holes(const char *name, const FrameList *list);
