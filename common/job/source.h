// Where frames come from: a file, a numbered sequence, or a stream on standard input.
// The next frame is read and decoded while the tool works on the current one.
#pragma once

#include "job/frame_file.h"
#include "renderers/roles.h"
#include "sequence/frame_list.h"

typedef struct {
    const FrameList *frames;  // NULL: every frame there is
    int preroll;              // frames to add on each side of that list, or more where `reach` needs it
    const RoleChoices *roles; // whose files are loaded as companions; may be NULL
    Demand *demand;           // NULL: every channel is unpacked
    bool accept_png;
    double working_bytes_per_pixel; // the tool's own need, to refuse a job from its header
    // In its place, for a need that depends on more than the pixels. May be NULL.
    double (*working_bytes)(const Frame *header, Box largest_window);
    bool dry_run; // frames come marked as dry, and from a sequence without their pixels
    Reach reach;
    bool wants_contents;            // tickets get the digest of the frame, and of its
    const char *const *side_inputs; // frame in each of these patterns; ends with NULL
    bool passes_over_bad_input;     // in a dry run, which otherwise mentions it
    double largest_read_ahead; // bytes; after a larger frame the next is read only when asked for. 0: any
} SourceOptions;

typedef struct Source Source;

// `name` is a path, a pattern or "-". Fails at once if a listed frame is missing.
Source *source_open(const char *name, const SourceOptions *options);
// The caller owns the frame. NULL after the last one; bad or empty input ends the tool. `ticket` may be NULL.
Frame *source_next(Source *source, Ticket *ticket);
void source_close(Source *source);

// Notes in the ticket where this position lies among the `listed` ones, which are `step` apart. False for a
// frame that lies too far outside them to be needed.
bool place_in_chunk(const SourceOptions *options, const FrameList *listed, int position, int step,
                    Ticket *ticket);
