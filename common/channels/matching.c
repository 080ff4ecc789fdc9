#include "channels/matching.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "renderers/channel_names.h"
#include "renderers/cryptomatte_layers.h"
#include "renderers/layer_names.h"
#include "renderers/roles/index.h"

static bool spells(const char *pattern, const char *text) {
    return path_scope_length(text, pattern) == 0 || fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

static bool is_component(const char *word) {
    static const char *const words[] = {"red", "green", "blue", "alpha"};
    for (int index = 0; index < COUNT_OF(words); index++)
        if (strcasecmp(word, words[index]) == 0)
            return true;
    return strlen(word) == 1;
}

// Any run of the path's words counts, but for a component by itself: R is not the red of every layer.
static bool spells_words_of(const char *pattern, const char *path) {
    char *words = string_copy(path);
    bool found = false;
    for (char *start = words; !found && start; start = strchr(start, '.') ? strchr(start, '.') + 1 : NULL) {
        found = (start == words || !is_component(start)) && spells(pattern, start);
        for (char *dot = strchr(start, '.'); !found && dot; dot = strchr(dot + 1, '.')) {
            *dot = '\0';
            found = spells(pattern, start);
            *dot = '.';
        }
    }
    memory_free(words);
    return found;
}

static bool spells_cryptomatte(const char *pattern, const Frame *frame, const Part *part,
                               const Channel *channel) {
    char *layer = layer_name_of(frame, part, channel);
    int length = layer ? cryptomatte_name_length(frame, layer) : 0;
    char *plain = channel_plain_name(part, channel), *start = length ? strstr(plain, layer) : NULL;
    if (length)
        layer[length] = '\0';
    if (start)
        start[length] = '\0';
    bool found = length && spells_words_of(pattern, start ? plain : layer);
    memory_free(layer);
    memory_free(plain);
    return found;
}

static bool names_channel(const char *pattern, const Frame *frame, const Part *part, const Channel *channel) {
    const char *part_name = frame->part_count > 1 ? attributes_string(&part->attributes, "name") : NULL;
    char *plain = channel_plain_name(part, channel), *layer = layer_name_of(frame, part, channel);
    char *qualified = string_format("%s.%s", part_name ? part_name : "", channel->name);
    bool found = spells_words_of(pattern, channel->name) || spells_words_of(pattern, plain) ||
                 (part_name && spells_words_of(pattern, qualified)) || (layer && spells(pattern, layer)) ||

                 spells_cryptomatte(pattern, frame, part, channel);
    memory_free(plain);
    memory_free(layer);
    memory_free(qualified);
    return found;
}

bool matching_add_view(const Frame *frame, const char *view, ChannelSet *set) {
    GroupIndex index = group_index_new(frame, view);
    bool any = false;
    for (const Group *group = index.groups; group < index.groups + index.count; group++) {
        if (!group->viewless)
            channel_set_add_layer(set, group->channels);
        any |= !group->viewless;
    }
    group_index_free(&index);
    return any;
}

bool matching_add_named(const Frame *frame, const char *pattern, ChannelSet *set) {
    char *views[MOST_VIEWS];
    bool any = false;
    // No glob, since one such as *t means layers.
    for (int view = 0, count = frame_views(frame, views); view < count; memory_free(views[view++]))
        any |= views[view] && strcasecmp(pattern, views[view]) == 0 &&
               matching_add_view(frame, views[view], set);
    for (int number = 0; number < frame->part_count; number++) {
        const Part *part = frame->parts[number];
        for (int index = 0; index < part->channel_count; index++) {
            if (names_channel(pattern, frame, part, part->channels[index])) {
                channel_set_add(set, part->channels[index]);
                any = true;
            }
        }
    }
    return any;
}

Role matching_role(const char *word) {
    static const char *const pictures[] = {"colour", "rgba", "beauty"};
    for (int index = 0; index < COUNT_OF(pictures); index++)
        if (strcasecmp(word, pictures[index]) == 0)
            return ROLE_COLOR;
    Role role = 0;
    while (role < ROLE_COUNT && strcasecmp(word, role_names[role]) != 0)
        role++;
    return role;
}

bool matching_add_role(const Frame *frame, const RoleChoices *roles, Role role, ChannelSet *set) {
    Names layers = names_split(roles->layer);
    char *views[MOST_VIEWS];
    bool any = false;
    for (int view = 0, count = frame_views(frame, views); view < count; memory_free(views[view++])) {
        for (int index = 0; index < max_int(layers.count, 1) && !frame->companions[role]; index++) {
            RoleChoices chosen = roles_in_view(roles, views[view]);
            chosen.layer = layers.count ? layers.items[index] : NULL;
            Layer layer = role_optional(frame, &chosen, role);
            channel_set_add_layer(set, layer.channels);
            any |= layer.part != NULL;
        }
    }
    names_free(&layers);
    return any;
}
