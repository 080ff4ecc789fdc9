// What a job knows about a frame besides the picture. It travels beside the frame from source to sink, and
// from stage to stage as marks in the header.
#pragma once

#include "base/memory.h"
#include "base/numbers.h"
#include "job/record.h"

// Of a frame's output files, from best to worst.
typedef enum {
    OUTPUT_UNCHECKED,
    OUTPUT_DONE,
    OUTPUT_STALE,     // made with these settings, but not known to be made from these inputs
    OUTPUT_DIFFERENT, // made with other settings
    OUTPUT_DAMAGED,
    OUTPUT_MISSING,
    OUTPUT_BAD_INPUT, // unknown, since the input's header cannot be read
    OUTPUT_NO_INPUT   // a hole in the sequence
} OutputState;

// Under --dry-run a frame is only its header, and gathers this on its way down the pipe.
typedef struct {
    int state;   // the worst OutputState so far
    int preroll; // that the tools so far need between them
} DryRun;

// The neighbours that a tool looks at, counted in frames that exist.
typedef struct {
    int past, future;
} Reach;

static inline int reach_width(Reach reach) {
    return max_int(reach.past, reach.future);
}

typedef struct {
    // Its place in the shot.
    int step;           // between frame numbers: 1 on ones, 2 on twos; 0 when unknown or irregular
    int missing_before; // frames, in the hole that this one ends
    int preroll;        // how many frames outside --frames it lies; such a frame never reaches a file
    bool is_chunk;      // frames of the shot are left out, beyond this margin:
    int margin;         // the frames of preroll on each side that are fit for later tools to use

    // What comes after it. Preroll does not count, since a stage may drop it.
    bool more_follow;
    int frames_left; // how many, when that is known too; else 0

    bool piped;   // came down a pipe from another of these tools
    bool crowded; // memory is too short to read or write another frame meanwhile
    bool dry;     // only stands for a frame, under --dry-run
    DryRun dry_run;

    Digest contents; // of all that this stage read for the frame
    Record record;   // as read from the header, and then this stage's own

    bool routed;           // whether the sink has decided where it goes
    unsigned destinations; // a bit for each
    Buffer png;            // when set, the sink writes these bytes in place of the frame
} Ticket;
