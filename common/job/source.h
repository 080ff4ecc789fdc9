// Where frames come from: a file, a numbered sequence, or a stream on standard input.
// The next frame is read and decoded while the tool works on the current one.
#pragma once

#include "renderers/roles.h"
#include "sequence/frame_list.h"

typedef struct {
    const FrameList *frames;  // NULL: every frame there is
    int preroll;              // frames to add on each side of that list
    const RoleChoices *roles; // whose files are loaded as companions; may be NULL
    bool accept_png;
    double working_bytes_per_pixel; // the tool's own need, to refuse a job from its header
    bool dry_run;                   // frames come marked as dry, and from a sequence without their pixels
} SourceOptions;

typedef struct Source Source;

// `name` is a path, a pattern or "-". Fails at once if a listed frame is missing.
Source *source_open(const char *name, const SourceOptions *options);
// The caller owns the frame. NULL after the last one; bad or empty input ends the tool.
Frame *source_next(Source *source);
void source_close(Source *source);

// The first frame of one EXR or PNG file.
Frame *frame_load(const char *path, Error *error);
// The frame of `pattern` that has this frame's number, or the one file that it names. Fails if there is none.
Frame *frame_load_beside(const char *pattern, const Frame *frame);
