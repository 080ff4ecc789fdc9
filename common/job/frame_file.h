// Single frames from files.
#pragma once

#include "job/stream.h"
#include "job/ticket.h"

// The next frame of a stream, with its marks taken. The error starts with `name`.
Frame *frame_read(Stream *stream, const char *name, Ticket *ticket, Error *error);
// The frame of `pattern` that has this number, or the one file that it names, read as `stream` says.
Frame *frame_load_numbered(const char *pattern, int number, Stream stream, Ticket *ticket, Error *error);
// Always returns false.
bool report_missing_frame(const char *pattern, int number, Error *error);

// The first frame of one EXR or PNG file.
Frame *frame_load(const char *path, Error *error);
// The frame of `pattern` that has this frame's number, or the one file that it names. Fails if there is none.
Frame *frame_load_beside(const char *pattern, const Frame *frame);
