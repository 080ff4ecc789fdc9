// Picks the best group of channels for a role or a name. Private to the roles.
#pragma once

#include "renderers/roles/index.h"

// With several view layers, the one that a channel under a plain native name was made for.
#define OWNER_ATTRIBUTE "postlens/viewLayer"

typedef struct {
    const GroupIndex *index;
    Role role;         // ROLE_COUNT takes any layer as it is
    const char *name;  // as the user gave it; NULL to go by the renderers' names
    const char *scope; // the view layer, which is what a path has before the pass's name; may be ""
    bool other_scopes; // whether another view layer's pass will do, failing that one's
    const Part *home;  // the colour's part, or NULL
} Query;

// No match is no error, and leaves *group NULL.
bool roles_search(const Query *query, Layer *layer, const Group **group, Error *error);
typedef struct {
    const Group **groups;
    int count;
} Ties;

// All the groups that are equally good. The caller frees the list.
Ties roles_search_ties(const Query *query);
// The length of the group's scope if, under this path, it is this pass; else -1.
int group_match_pass(const GroupIndex *index, const Group *group, const char *path, const Pass *pass);
// The channels that a group gives to a role; false if it lacks some.
bool group_take(const GroupIndex *index, const Group *group, Role role, const Pass *pass, Layer *layer);
int role_width(Role role);
