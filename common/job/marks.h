// What a frame's header tells the next tool: its number and, in a pipe only, what to expect after it.
#pragma once

#include "image/frame.h"

// Moves the marks out of the header and into the frame's fields.
void marks_take(Frame *frame);
// Puts them back, replacing any that are there.
void marks_put(Frame *frame, bool for_pipe);
