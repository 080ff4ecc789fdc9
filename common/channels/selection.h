// --keep and --drop: which channels a stage writes.
#pragma once

#include "image/channel_set.h"
#include "renderers/roles.h"

// Names and globs, joined by commas; NULL where none was given.
typedef struct {
    const char *keep, *drop;
} Selection;

static inline bool selection_is_given(Selection selection) {
    return selection.keep || selection.drop;
}

// Removes the other channels, and parts that are left empty. `made` is the ROLE_BITs that the tool exists to
// add, which --keep need not name. Fails if a name to keep matches nothing, or if nothing would be left.
void selection_apply(Selection selection, const RoleChoices *roles, unsigned made, Frame *frame);
// Adds at least the channels that it would keep, whatever the choice of roles, and whatever is added
// meanwhile.
void selection_add_candidates(Selection selection, const Frame *frame, ChannelSet *set);
