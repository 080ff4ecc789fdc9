// Decides which channels are shown, and whether they hold light or data.
#pragma once

#include "data_view.h"
#include "renderers/roles.h"

typedef struct {
    Part *part;
    Channel *channels[4]; // one channel fills the first three; data has no alpha
    Box visible;          // where there are pixels within the display window
    bool is_data;
    DataKind kind; // of data
} Subject;

// The colour, or what --layer names: a view layer, any layer or channel, or a role such as "depth".
Subject subject_find(const Frame *frame, const RoleChoices *choices);
// Whether showing both would write the same channels.
bool subjects_collide(const Subject *a, const Subject *b);
