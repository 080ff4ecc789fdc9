// The kinds of work that a frame has been through, whichever tool did them.
#pragma once

#include "image/frame.h"

typedef enum {
    STEP_NONE,
    STEP_RELIGHT,
    STEP_DENOISE,
    STEP_DEFOCUS,
    STEP_MOTION_BLUR,
    STEP_TONE_MAP,
    STEP_COUNT
} Step;

// As the header lists them, and as messages say them: "defocused", "tone mapped", ...
extern const char *const step_names[STEP_COUNT];

// Doing any other twice is a mistake.
static inline bool step_is_repeatable(Step step) {
    return step == STEP_NONE || step == STEP_RELIGHT;
}

bool frame_has_had(const Frame *frame, Step step);
// The tool that did it first, for a message, or NULL. The caller frees the name.
char *step_doer(const Frame *frame, Step step);
// For a step that is done to one picture of a frame at a time, named by its colour. Notes it, and says
// whether that picture is known not to have had the step before. Call it before frame_add_step.
bool frame_add_step_layer(Frame *frame, Step step, const Part *part, const Channel *color);
void frame_add_step(Frame *frame, Step step, const char *tool);
