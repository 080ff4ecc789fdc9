#include "renderers/layer_names.h"

#include <string.h>

#include "base/memory.h"
#include "renderers/channel_names.h"
#include "renderers/roles/search.h"

// Blender puts the view after a dot, and Nuke after an underscore in a part's name.
static void cut_view(const Frame *frame, char *name, const char *separators) {
    char *views[MOST_VIEWS];
    int count = frame_views(frame, views);
    for (int index = 0; index < count && views[index]; index++) {
        int kept = (int)strlen(name) - (int)strlen(views[index]);
        if (kept >= 0 && strcmp(name + kept, views[index]) == 0 &&
            (!kept || strchr(separators, name[kept - 1])))
            name[max_int(kept - 1, 0)] = 0;
        memory_free(views[index]);
    }
}

char *layer_name_of(const Frame *frame, const Part *part, const Channel *channel) {
    char *plain = channel_plain_name(part, channel);
    const char *dot = strrchr(plain, '.'), *part_name = attributes_string(&part->attributes, "name");
    char *path =
        dot ? string_format("%.*s", (int)(dot - plain), plain) : string_copy(part_name ? part_name : "");
    cut_view(frame, path, dot ? "." : "._");
    char *name = *path ? string_copy(strrchr(path, '.') ? strrchr(path, '.') + 1 : path) : NULL;
    memory_free(path);
    memory_free(plain);
    return name;
}

Names layer_names(const Frame *frame) {
    Names names = {0};
    for (int number = 0; number < frame->part_count; number++)
        for (int index = 0; index < frame->parts[number]->channel_count; index++)
            names_add(&names,
                      layer_name_of(frame, frame->parts[number], frame->parts[number]->channels[index]));
    return names;
}

Names view_layers_with_coc(const Frame *frame) {
    Names names = {0};
    for (int number = 0; number < frame->part_count; number++) {
        const Part *part = frame->parts[number];
        const char *owner = attributes_string(&part->attributes, OWNER_ATTRIBUTE);
        names_add(&names, owner ? string_copy(owner) : NULL);
        for (int index = 0; index < part->channel_count; index++) {
            const char *name = part->channels[index]->name, *dot = strrchr(name, '.');
            if (!dot || strcmp(dot + 1, role_names[ROLE_COC]) != 0)
                continue;
            char *scope = string_format("%.*s", (int)(dot - name), name);
            cut_view(frame, scope, ".");
            names_add(&names, *scope ? string_copy(scope) : NULL);
            memory_free(scope);
        }
    }
    return names;
}

Names names_split(const char *list) {
    Names names = {0};
    for (const char *at = list; at && *(at += strspn(at, ", ")); at += strcspn(at, ","))
        names_add(&names, string_format("%.*s", (int)strcspn(at, ","), at));
    return names;
}

void names_add(Names *names, char *name) {
    for (int index = 0; name && index < names->count; index++) {
        if (strcmp(names->items[index], name) == 0) {
            memory_free(name);
            return;
        }
    }
    if (name)
        APPEND(names->items, names->count, name);
}

void names_free(Names *names) {
    for (int index = 0; index < names->count; index++)
        memory_free(names->items[index]);
    memory_free(names->items);
    *names = (Names){0};
}
