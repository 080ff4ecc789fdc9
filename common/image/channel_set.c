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

void channel_set_free(ChannelSet *set) {
    memory_free((void *)set->items);
    *set = (ChannelSet){0};
}
