// What a frame's header tells the next tool: its number and record and, in a pipe only, its ticket and the
// files that the stages so far use.
#pragma once

#include "image/frame.h"
#include "job/ticket.h"

// Whether the header was written for a pipe.
bool marks_are_piped(const Frame *frame);
// Whether it was written for this very stage, by one that has checked its packed parts.
bool marks_are_direct(const Frame *frame);
// Moves the marks out of the header. The caller frees the list of files.
Ticket marks_take(Frame *frame, Buffer *files);
// Puts them back, replacing any that are there. `files` is NULL except for a pipe.
void marks_put(Frame *frame, const Ticket *ticket, const Buffer *files);
// After marks_put, where the pipe's reader is known to be one of these tools.
void marks_put_direct(Frame *frame);
