// Blurs one view of one frame.
#pragma once

#include "view.h"

typedef struct {
    const Frame *frames[DIRECTION_COUNT]; // before and after, as they were read; either may be NULL
    int step;                             // how many frames of the shot they lie away
} Neighbours;

void filter_view(Frame *frame, const Neighbours *others, const RoleChoices *roles, const Settings *settings);
