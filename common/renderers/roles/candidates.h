// The channels that a lookup might return, under any view and view layer. A stage can tell from these what a
// later one may read, without knowing how that will choose.
#pragma once

#include "image/channel_set.h"

// `roles` is ROLE_BITs. `names` is joined by commas, and each is taken as layer_find, --layer and the roles'
// options would; it may be NULL.
void candidates_add(const Frame *frame, unsigned roles, const char *names, ChannelSet *set);
