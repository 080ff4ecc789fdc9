// The channels that a user means by a name or a glob.
#pragma once

#include "image/channel_set.h"
#include "renderers/roles.h"

// Adds those whose own name, layer, view layer, view, part or Cryptomatte it is. Returns whether there are
// any.
bool matching_add_named(const Frame *frame, const char *pattern, ChannelSet *set);
// The same for one view, whose name need not be in its channels'.
bool matching_add_view(const Frame *frame, const char *view, ChannelSet *set);
// The role that the word stands for, or ROLE_COUNT.
Role matching_role(const char *word);
// Adds those that play the role, in each view and chosen view layer. Returns whether there are any.
bool matching_add_role(const Frame *frame, const RoleChoices *roles, Role role, ChannelSet *set);
