// One search for a role, from start to finish. Private to the roles*.c files.
#pragma once

#include "renderers/roles_search.h"

// A frame's channels, and the colour that every other role is chosen to go with.
typedef struct {
    const Frame *frame;
    const RoleChoices *choices;
    const char *view;
    GroupIndex index;
    Layer color;
    char *scope;
} Lookup;

// The first few names, for a message. The caller frees it.
char *channel_list(const Frame *frame);
// Like roles_search, but a name may be a list, and a name that matches nothing is an error.
bool search_role(const Frame *frame, const Query *query, Layer *layer, const Group **group, Error *error);
bool find_in_companion(const Lookup *lookup, Role role, Layer *layer, Error *error);
