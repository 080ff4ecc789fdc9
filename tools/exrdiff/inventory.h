// The channels of one frame, with the names and meanings that matching goes by.
#pragma once

#include "channel_pair.h"
#include "renderers/roles.h"

typedef struct {
    ChannelName name;
    Part *part;
    const Channel *channel;
    ChannelKind kind; // never KIND_ENCODED, which depends on both frames
    const char *view; // "" for a channel that belongs to no stereo view
    char *plain_name; // without its part or view
    bool is_grey;     // it is the whole of the main colour
} Entry;

typedef struct {
    Entry *entries;
    int count;
    bool multipart;
    char *views[MOST_VIEWS];
} Inventory;

Inventory inventory_take(const Frame *frame);
void inventory_free(Inventory *inventory);

// By the last part of the name: "diffuse.R" and "Ci.red" are red.
Component component_of(const char *name);
// How much of the name comes before that last part.
int layer_length(const char *name);
