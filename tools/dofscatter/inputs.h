// The frame that is blurred, and those that --behind puts behind it.
#pragma once

#include "cli/job.h"
#include "defocus/scene_read.h"
#include "stack.h"

typedef struct {
    int count;
    PayloadSource sources[MOST_SCENES];
    DefocusInput layers[MOST_SCENES];
    Frame *loaded[MOST_SCENES]; // NULL for those that belong to the job
    Canvas canvas;              // that holds the blur of them all
    RoleChoices roles_behind;
} Inputs;

void inputs_open(Inputs *inputs, Job *job, Frame *frame, const TextList *behind, const Aperture *aperture);
void inputs_close(Inputs *inputs);
