// Searches by what the user typed: a layer, a channel, or a list. Private to the roles.
#pragma once

#include "renderers/roles/search.h"

// The first few names, for a message. The caller frees it.
char *channel_list(const Frame *frame);
// Says "no <kind> <name> among <the frame's channels>; <advice>", and returns false.
bool report_missing(const Frame *frame, const char *kind, const char *name, const char *advice, Error *error);

// Like roles_search, but a name may be a list.
bool search_named(const Query *query, Layer *layer, const Group **group, Error *error);
// The same, but a name that matches nothing is an error.
bool search_role(const Frame *frame, const Query *query, Layer *layer, const Group **group, Error *error);
