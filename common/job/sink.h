// Where frames go: a file, a numbered sequence or a stream, and perhaps a second sequence on the way.
// A frame is encoded and written while the tool works on the next.
#pragma once

#include "exr/exr.h"

typedef struct {
    const char *output, *tee; // paths, patterns or "-"; either may be NULL
    int compression;          // -1: none in streams, zip in files
    FileFormat format;
    bool skip_existing;
} SinkOptions;

typedef struct Sink Sink;

Sink *sink_open(const SinkOptions *options);
// Whether the frame would be written anywhere. Its history must be final.
bool sink_wants(const Sink *sink, Frame *frame);
// Takes the frame.
void sink_put(Sink *sink, Frame *frame);
// Waits for the last frame. A single file appears only now, once it is certain that there is just one frame.
void sink_close(Sink *sink);
