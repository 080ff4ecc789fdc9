// Turns one subject of a frame into the job's output: a PNG, else the frame's own channels.
#pragma once

#include "settings.h"
#include "subject.h"

// `input_curve`, which may be NULL, and then `to_input` take the subject's colours to the transform's.
void show_light(const Settings *settings, Job *job, const Subject *subject, const OcioProcessor *input_curve,
                ColorMatrix to_input, Frame *frame);
void show_data(const Settings *settings, Job *job, const Subject *subject, Frame *frame);
