// The frame that is blurred, and the view layers and frames that lie behind it.
#pragma once

#include "cli/job.h"
#include "renderers/layer_names.h"
#include "stack.h"

typedef struct {
    int count;
    PayloadSource sources[MOST_SCENES];
    RoleChoices roles[MOST_SCENES];
    DefocusInput layers[MOST_SCENES];
    Canvas canvas;    // that holds the blur of them all
    Box first_output; // and of the first alone

    Names view_layers, view_layers_behind[OPTION_MOST_VALUES];
    Frame *loaded[OPTION_MOST_VALUES];
} Inputs;

void inputs_open(Inputs *inputs, const Job *job, const Frame *frame, const TextList *behind,
                 const Aperture *aperture);
void inputs_close(Inputs *inputs);
