#include "image/channel_set.h"

#include "base/memory.h"

bool channel_set_has(const ChannelSet *set, const Channel *channel) {
    for (int index = 0; index < set->count; index++)
        if (set->items[index] == channel)
            return true;
    return false;
}

int channel_set_count_in(const ChannelSet *set, const Part *part) {
    int count = 0;
    for (int index = 0; index < part->channel_count; index++)
        count += channel_set_has(set, part->channels[index]);
    return count;
}

void channel_set_add(ChannelSet *set, const Channel *channel) {
    if (channel && !channel_set_has(set, channel))
        APPEND(set->items, set->count, channel);
}

void channel_set_add_layer(ChannelSet *set, Channel *const channels[4]) {
    for (int slot = 0; slot < 4; slot++)
        channel_set_add(set, channels[slot]);
}

void channel_set_add_part(ChannelSet *set, const Part *part) {
    for (int index = 0; index < part->channel_count; index++)
        channel_set_add(set, part->channels[index]);
}

void channel_set_add_frame(ChannelSet *set, const Frame *frame) {
    for (int number = 0; number < frame->part_count; number++)
        channel_set_add_part(set, frame->parts[number]);
}

void channel_set_add_set(ChannelSet *set, const ChannelSet *other) {
    for (int index = 0; index < other->count; index++)
        channel_set_add(set, other->items[index]);
}

// Uncompressed channels lie among the bytes that were read, and so hold on to all of them.
static void detach_from_file(const Frame *frame) {
    for (int number = 0; number < frame->part_count; number++) {
        for (int index = 0; index < frame->parts[number]->channel_count; index++) {
            Channel *channel = frame->parts[number]->channels[index];
            if (!channel->absent && channel->pixels != channel->storage)
                channel_detach(channel);
        }
    }
}

void frame_leave_out_others(Frame *frame, const ChannelSet *set) {
    double size = frame_size(frame);
    for (int number = 0; number < frame->part_count; number++) {
        const Part *part = frame->parts[number];
        for (int index = 0; index < part->channel_count && !part->deep.starts; index++)
            if (!channel_set_has(set, part->channels[index]))
                channel_leave_out(part->channels[index]);
    }
    if (frame_size(frame) < size / 2)
        detach_from_file(frame);
}

void channel_set_free(ChannelSet *set) {
    memory_free((void *)set->items);
    *set = (ChannelSet){0};
}
