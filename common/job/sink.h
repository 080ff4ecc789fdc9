// Where frames go: a file, a numbered sequence or a stream, and perhaps a second sequence on the way.
// A frame is encoded and written while the tool works on the next.
#pragma once

#include "channels/demand.h"
#include "exr/exr.h"
#include "job/ticket.h"

typedef struct {
    const char *output, *tee; // paths, patterns or "-"; either may be NULL
    int compression;          // -1: an untouched part's own, else none in streams and zip in files
    FileFormat format;
    bool skip_existing;
} SinkOptions;

typedef struct Sink Sink;

Sink *sink_open(const SinkOptions *options);
// Fills in where EXR goes, and how. The caller closes it, after the sink and the source.
Demand *sink_open_demand(Sink *sink, DemandOptions options);
// Whether frames go anywhere, and whether they go only to files with a frame pattern.
bool sink_writes(const Sink *sink);
bool sink_writes_only_sequences(const Sink *sink);
// Whether every file for the frame of this number is done.
bool sink_has(const Sink *sink, int number, const Record *record);
// Whether the frame would be written anywhere. The answer is kept in the ticket.
bool sink_wants(const Sink *sink, const Frame *frame, Ticket *ticket);
// Takes the frame, and the ticket's PNG.
void sink_put(Sink *sink, Frame *frame, Ticket ticket);
// Waits for the last frame. A single file appears only now, once it is certain that there is just one frame.
void sink_close(Sink *sink);
