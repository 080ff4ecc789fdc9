// Cuts a file or a pipe into frames. EXR has no length field: a file ends with the chunk at its largest
// offset.
#pragma once

#include "base/error.h"
#include "channels/demand.h"
#include "kernels/digest.h"

typedef struct {
    int descriptor;
    bool accept_png;
    double working_bytes_per_pixel;
    double (*working_bytes)(const Frame *header, Box largest_window);
    Demand *demand;     // NULL: every channel is unpacked
    bool header_only;   // leaves an EXR's channels without storage, and the stream of no further use
    bool wants_digest;  // of each frame that does not bring its record down a pipe
    bool is_whole_file; // that digest covers any bytes after the frame too
    // Of the last frame read.
    Digest digest;
    size_t header_size;
    bool crowded; // memory is too short to read or write another frame meanwhile
    // Private; zeroed to begin with.
    char *bytes; // read, and not yet part of a frame
    size_t size;
    bool ended;
    int read_error;
} Stream;

// Reads and decodes one frame into `frame`. The error does not name the file.
bool stream_read(Stream *stream, Frame *frame, Error *error);
// Whether another byte comes within this many milliseconds, or ever if that is negative.
bool stream_has_more(Stream *stream, int milliseconds);
// Whether what comes next starts as a frame does.
bool stream_at_frame(Stream *stream);
// Leaves the descriptor open.
void stream_close(Stream *stream);
