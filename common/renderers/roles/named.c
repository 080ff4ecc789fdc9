#include "renderers/roles/named.h"

#include <string.h>

#include "base/memory.h"

char *channel_list(const Frame *frame) {
    enum { MOST_LISTED = 12 };
    char *list = NULL;
    int count = 0;
    for (int number = 0; number < frame->part_count; number++)
        for (int index = 0; index < frame->parts[number]->channel_count; index++)
            if (count++ < MOST_LISTED)
                string_append(&list, "%s%s", list ? ", " : "", frame->parts[number]->channels[index]->name);
    if (count > MOST_LISTED)
        string_append(&list, " and %d more (exrprobe lists them)", count - MOST_LISTED);
    return list ? list : string_copy("no channels");
}

bool report_missing(const Frame *frame, const char *kind, const char *name, const char *advice,
                    Error *error) {
    char *list = channel_list(frame);
    error_set(error, "no %s \"%s\" among %s; %s", kind, name, list, advice);
    memory_free(list);
    return false;
}

// "N.X,N.Y,N.Z". The list is the user's own order, so only a list that is a known pass keeps its meaning.
static bool search_list(const Query *query, Layer *layer, const Group **first, Error *error) {
    char *names = string_copy(query->name), *rest = names;
    Layer joined = {.motion_scale = {1, 1}};
    int count = 0;
    bool clear = true, whole = true;
    while (rest && clear && whole) {
        Query one = *query;
        one.role = ROLE_COUNT;
        one.name = strsep(&rest, ",");
        const Group *group = NULL;
        clear = !*one.name || roles_search(&one, layer, &group, error);
        whole = group && !layer->channels[1] && count < 4 && (count == 0 || layer->part == joined.part);
        if (whole) {
            *first = count ? *first : group;
            joined.part = layer->part;
            joined.channels[count++] = layer->channels[0];
        }
    }
    memory_free(names);
    int width = query->role == ROLE_COUNT ? count : role_width(query->role);
    whole = whole && (count == width || (query->role == ROLE_COLOR && count == 4));
    *layer = whole ? joined : (Layer){0};
    if (!whole || query->role == ROLE_COUNT)
        return clear;
    Query usual = *query;
    usual.name = NULL;
    Layer known;
    const Group *group;
    if (roles_search(&usual, &known, &group, &(Error){0}) &&
        memcmp(known.channels, joined.channels, sizeof known.channels) == 0)
        *layer = known;
    return clear;
}

bool search_named(const Query *query, Layer *layer, const Group **group, Error *error) {
    *group = NULL;
    *layer = (Layer){0};
    if (query->name && !*query->name)
        return true;
    if (query->name && strchr(query->name, ','))
        return search_list(query, layer, group, error);
    if (!roles_search(query, layer, group, error))
        return false;
    if (layer->part || !query->name || query->role != ROLE_COLOR)
        return true;
    // One channel that is named as the colour is a grey picture.
    Query grey = *query;
    grey.role = ROLE_COUNT;
    bool clear = roles_search(&grey, layer, group, error);
    if (layer->channels[1] && !layer->channels[2])
        *layer = (Layer){0};
    else if (!layer->channels[1])
        layer->channels[1] = layer->channels[2] = layer->channels[0];
    return clear;
}

bool search_role(const Frame *frame, const Query *query, Layer *layer, const Group **group, Error *error) {
    if (!search_named(query, layer, group, error))
        return false;
    if (layer->part || !query->name)
        return true;
    char *advice =
        string_format("--%s takes %s", role_names[query->role],
                      role_width(query->role) == 1   ? "one channel or its layer"
                      : role_width(query->role) == 2 ? "a layer, or two channels joined by commas"
                                                     : "a layer, or three channels joined by commas");
    report_missing(frame, role_names[query->role], query->name, advice, error);
    memory_free(advice);
    return false;
}
