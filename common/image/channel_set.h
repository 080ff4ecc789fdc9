// Some of a frame's channels.
#pragma once

#include "image/frame.h"

// Empty when zeroed.
typedef struct {
    const Channel **items;
    int count;
} ChannelSet;

bool channel_set_has(const ChannelSet *set, const Channel *channel);
// How many of the part's channels it has.
int channel_set_count_in(const ChannelSet *set, const Part *part);
// Adding NULL, or one that is there, does nothing.
void channel_set_add(ChannelSet *set, const Channel *channel);
void channel_set_add_layer(ChannelSet *set, Channel *const channels[4]);
void channel_set_add_set(ChannelSet *set, const ChannelSet *other);
void channel_set_add_frame(ChannelSet *set, const Frame *frame);
void channel_set_add_part(ChannelSet *set, const Part *part);
// Makes the frame's other channels absent, except in deep parts.
void frame_leave_out_others(Frame *frame, const ChannelSet *set);
void channel_set_free(ChannelSet *set);
