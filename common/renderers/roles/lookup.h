// One search for a role, from start to finish. Private to the roles.
#pragma once

#include "renderers/roles/named.h"

// A frame's channels, and the colour that every other role is chosen to go with.
typedef struct {
    const Frame *frame;
    const RoleChoices *choices;
    const char *view;
    GroupIndex index;
    Layer color;
    char *scope;     // its view layer
    bool has_rivals; // that was picked from among several
} Lookup;

// Where a frame has several view layers, the one that the stages so far have worked on; "" for several.
#define CHOSEN_ATTRIBUTE "postlens/layer"

// Sets the lookup up even when it fails.
bool lookup_open(Lookup *lookup, const Frame *frame, const RoleChoices *choices, Error *error);
void lookup_close(Lookup *lookup);
