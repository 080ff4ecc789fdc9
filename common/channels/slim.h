// A frame as it goes straight from one stage to the next: its whole header, so that names are found just as
// in the frame itself, but only the pixels that are needed. It is sent only to a stage that has posted its
// demand.
#pragma once

#include "channels/demand.h"
#include "exr/exr.h"

// The pieces point into `frame`.
ExrEncoding slim_encode(Frame *frame, const Needs *needs, ExrStorage storage);

bool frame_is_slim(const Frame *frame);
// Makes it the frame that it stands for, in which the other channels are absent.
bool slim_restore(Frame *frame, Error *error);
