// Reads two sources side by side.
#pragma once

#include "job/source.h"

typedef struct {
    Source *sources[2]; // the test's, then the reference's
    Frame *waiting[2];
    Ticket tickets[2]; // of the frames last read
    bool ended[2];
    bool both_sequences;
    bool several; // there is more than one frame to deliver
    int delivered;
} FramePairs;

FramePairs frame_pairs_open(const char *test, const char *reference, const SourceOptions *options);
// The caller owns the frames. One is NULL when that side lacks the frame. False after the last.
//
// Frames pair by number where both have one, and otherwise in order. Two lone frames always pair.
bool frame_pairs_next(FramePairs *pairs, Frame *frames[2]);
void frame_pairs_close(FramePairs *pairs);
