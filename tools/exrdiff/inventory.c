#include "inventory.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"

int layer_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? (int)(dot - name) + 1 : 0;
}

Component component_of(const char *name) {
    static const char *const words[][2] = {{"R", "red"}, {"G", "green"}, {"B", "blue"}, {"A", "alpha"}};
    const char *last = name + layer_length(name);
    for (int component = 0; component < COUNT_OF(words); component++)
        if (strcasecmp(last, words[component][0]) == 0 || strcasecmp(last, words[component][1]) == 0)
            return component;
    return COMPONENT_NONE;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static char *full_name(const Part *part, const Channel *channel, bool multipart) {
    const char *part_name = attributes_string(&part->attributes, "name");
    if (!multipart || !part_name ||
        (starts_with(channel->name, part_name) && channel->name[strlen(part_name)] == '.'))
        return string_copy(channel->name);
    return string_format("%s.%s", part_name, channel->name);
}

// Cryptomatte's layers are NAME00, NAME01, ..., with hashes in red and blue and their coverage beside them.
// The header gives NAME, unless some program has dropped that attribute.
static bool is_cryptomatte_hash(const Part *part, const char *name) {
    Component component = component_of(name);
    int length = layer_length(name);
    if ((component != COMPONENT_RED && component != COMPONENT_BLUE) || length < 3 ||
        strspn(name + length - 3, "0123456789") != 2)
        return false;
    for (int index = 0; index < part->attributes.count; index++) {
        const Attribute *attribute = &part->attributes.items[index];
        if (starts_with(attribute->name, "cryptomatte/") &&
            strcmp(strrchr(attribute->name, '/'), "/name") == 0 && strstr(name, attribute->value))
            return true;
    }
    return strcasestr(name, "crypto") != NULL;
}

static ChannelKind kind_of(const Part *part, const Channel *channel, const char *name) {
    if (channel->type == PIXEL_UINT || is_cryptomatte_hash(part, name))
        return KIND_LABEL;
    return component_of(name) != COMPONENT_ALPHA && channel_is_color(part, channel) ? KIND_LIGHT : KIND_DATA;
}

// A part names its view in an attribute. Within one part, "forward.left.u" is the left view's "forward.u",
// and a name without dots belongs to the first view.
static void find_view(Entry *entry, char *const views[], int view_count) {
    const char *name = entry->channel->name, *of_part = attributes_string(&entry->part->attributes, "view");
    int end = layer_length(name);
    entry->view = of_part ? of_part : !end && views[0] ? views[0] : "";
    for (int view = 0; view < view_count && views[view]; view++) {
        int start = end - 1 - (int)strlen(views[view]);
        if (start >= 0 && starts_with(name + start, views[view]) && (!start || name[start - 1] == '.')) {
            entry->view = views[view];
            entry->plain_name = string_format("%.*s%s", start, name, name + end);
            return;
        }
    }
    entry->plain_name = string_copy(name);
}

// Where several layers could play a role, none does: their names still match them.
static Layer find_role(const Frame *frame, const char *view, Role role) {
    RoleChoices viewed = roles_in_view(NULL, view);
    Layer layer;
    Error ignored;
    return role_find(frame, &viewed, role, &layer, &ignored) && layer.part ? layer : (Layer){0};
}

static void mark_roles(Inventory *inventory, const Frame *frame, const char *view) {
    Layer color = find_role(frame, view, ROLE_COLOR), id = find_role(frame, view, ROLE_ID);
    for (Entry *entry = inventory->entries; entry < inventory->entries + inventory->count; entry++) {
        if (entry->channel == id.channels[0])
            entry->kind = KIND_LABEL;
        for (int component = COMPONENT_ALPHA; component >= 0; component--) {
            if (entry->channel != color.channels[component])
                continue;
            entry->name.main = component;
            entry->view = view ? view : "";
            entry->is_grey = component == COMPONENT_RED && color.channels[0] == color.channels[1];
            if (entry->kind != KIND_LABEL)
                entry->kind = component == COMPONENT_ALPHA ? KIND_DATA : KIND_LIGHT;
        }
    }
}

Inventory inventory_take(const Frame *frame) {
    Inventory inventory = {.multipart = frame->part_count > 1};
    int view_count = frame_views(frame, inventory.views);
    for (int part_index = 0; part_index < frame->part_count; part_index++) {
        Part *part = frame->parts[part_index];
        for (int index = 0; index < part->channel_count; index++) {
            const Channel *channel = part->channels[index];
            char *name = full_name(part, channel, inventory.multipart);
            Entry entry = {{name, COMPONENT_NONE}, part, channel, kind_of(part, channel, name)};
            find_view(&entry, inventory.views, view_count);
            APPEND(inventory.entries, inventory.count, entry);
        }
    }
    for (int view = 0; view < view_count; view++)
        mark_roles(&inventory, frame, inventory.views[view]);
    return inventory;
}

void inventory_free(Inventory *inventory) {
    for (int index = 0; index < inventory->count; index++) {
        memory_free(inventory->entries[index].name.name);
        memory_free(inventory->entries[index].plain_name);
    }
    memory_free(inventory->entries);
    for (int view = 0; view < MOST_VIEWS; view++)
        memory_free(inventory->views[view]);
}
