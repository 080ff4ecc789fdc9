// A config's way from a frame's colours to a display. Exposure and white balance come in between, in the
// config's scene_linear space.
#pragma once

#include "cache.h"
#include "cli/job.h"
#include "color/display.h"

#define OCIO_WORKING_SPACE "scene_linear"

typedef struct {
    const char *config, *display, *view, *look; // NULL where not given
    bool exact;
} OcioOptions;

// From one of the config's spaces to scene_linear.
typedef struct {
    const char *name;
    const OcioProcessor *curve; // NULL for a linear space
    ColorMatrix matrix;         // the identity, unless the space is linear
} OcioSpace;

typedef struct {
    const char *path;
    OcioConfig *config;
    OcioCache *view;     // from scene_linear
    DisplayKind display; // DISPLAY_COUNT where the names do not tell
    Primaries primaries; // of scene_linear; Rec.709 if they are not known
    bool knows_primaries;
    OcioSpace **spaces; // those that were asked for
    int space_count;
} OcioPipeline;

// NULL if no option is given. A bad config or a wrong name ends the tool. The job's record gets the files.
OcioPipeline *ocio_pipeline_new(const OcioOptions *options, Job *job);
void ocio_pipeline_free(OcioPipeline *pipeline);

// By name, alias or role; NULL if the config has no such space.
const OcioSpace *ocio_space(OcioPipeline *pipeline, const char *name);
void ocio_note_files(const OcioProcessor *processor, Job *job);
// Ends the tool with a list of the right names. `display` is needed for views.
_Noreturn void ocio_refuse_name(const OcioPipeline *pipeline, OcioKind kind, const char *display,
                                const char *name);
