// The command line: as typed, and as checked and worked out.
#pragma once

#include "cli/job.h"
#include "develop.h"
#include "ocio/pipeline.h"

typedef struct {
    int operator_kind, display, bits, adaptation;
    double exposure, f_number, iso, white, peak_nits, kelvin, tint;
    const char *input_space, *lut_space, *lut, *shutter, *background;
    bool auto_exposure, camera_exposure, dither;
    NumberList range;
    OcioOptions ocio;
} Options;

typedef struct {
    Options options;
    Cube lut;
    Transform *transform;
    OcioPipeline *pipeline; // NULL without an --ocio option
    DisplayKind display;
    bool is_untagged;             // the pipeline's display is none of ours
    const Primaries *input_space; // without this and the next, from each frame's header
    const OcioSpace *config_space;
    const Primaries *target_space; // what the transform takes; NULL: whatever the frame is in
    bool uses_camera;
    double shutter_seconds; // NAN: from the header
    AlphaMode alpha;
    float background[3];
    int bits;
} Settings;

// Wrong usage, and an unreadable LUT or config, end the tool.
Settings *settings_new(const Options *options, Job *job);
void settings_free(Settings *settings);
