// Views follow "Storing Multi-View Images in OpenEXR Files": a part's `view` attribute, or the last but one
// word of a channel's name if `multiView` lists it. There, a name without a dot belongs to the first view.
#include "renderers/roles/index.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

typedef struct {
    char *names[MOST_VIEWS];
    int count;
} Views;

static void views_add(Views *views, const char *name, size_t length) {
    for (int index = 0; index < views->count; index++)
        if (strlen(views->names[index]) == length && memcmp(views->names[index], name, length) == 0)
            return;
    if (length > 0 && views->count < MOST_VIEWS)
        views->names[views->count++] = string_format("%.*s", (int)length, name);
}

static void views_add_listed(Views *views, const Part *part) {
    const Attribute *list = attributes_find(&part->attributes, "multiView");
    if (!list || strcmp(list->type, "stringvector") != 0)
        return;
    uint32_t length;
    for (size_t at = 0; list->size - at >= sizeof length; at += length) {
        memcpy(&length, list->value + at, sizeof length);
        at += sizeof length;
        if (length > list->size - at)
            return;
        views_add(views, list->value + at, strnlen(list->value + at, length));
    }
}

static void views_free(Views *views) {
    for (int index = 0; index < views->count; index++)
        memory_free(views->names[index]);
}

static Views views_of(const Frame *frame) {
    Views views = {0};
    for (int number = 0; number < frame->part_count; number++) {
        const char *own = attributes_string(&frame->parts[number]->attributes, "view");
        if (own)
            views_add(&views, own, strlen(own));
        else
            views_add_listed(&views, frame->parts[number]);
    }
    return views;
}

int frame_views(const Frame *frame, char *names[MOST_VIEWS]) {
    Views views = views_of(frame);
    memcpy(names, views.names, sizeof views.names);
    return max_int(views.count, 1);
}

char *view_channel_name(const Part *part, const char *view, const char *scope, const char *name) {
    Views listed = {0};
    if (!attributes_string(&part->attributes, "view"))
        views_add_listed(&listed, part);
    char *text = *scope ? string_format("%s.", scope) : string_copy("");
    if (listed.count && (*scope || (view && strcmp(view, listed.names[0]) != 0)))
        string_append(&text, "%s.", view ? view : listed.names[0]);
    string_append(&text, "%s", name);
    views_free(&listed);
    return text;
}

// Cuts this word out of a name if it is a view's, and returns the view.
static const char *take_view_at(char *word, const Views *views) {
    size_t length = strcspn(word, ".");
    for (int index = 0; index < views->count && word[length]; index++) {
        const char *view = views->names[index];
        if (strlen(view) == length && strncmp(word, view, length) == 0) {
            memmove(word, word + length + 1, strlen(word + length));
            return view;
        }
    }
    return NULL;
}

// Cuts the view out of a channel's name, and returns it: NULL when the channel belongs to none.
static const char *take_view(char *name, const Views *views) {
    char *word = strrchr(name, '.');
    if (!word)
        return views->names[0];
    while (word > name && word[-1] != '.')
        word--;
    const char *view = take_view_at(word, views);
    return view ? view : take_view_at(name, views);
}

// Nuke puts the view first, as in left.depth.Z, and leaves it out of all the first view's names.
static bool views_lead(const Part *part, const Views *views) {
    bool lead = attributes_find(&part->attributes, "nuke/version");
    for (int index = 0; index < part->channel_count && views->count > 1 && !lead; index++) {
        char *name = string_copy(part->channels[index]->name);
        lead = take_view_at(name, views) && strchr(name, '.') && !take_view(name, views);
        memory_free(name);
    }
    return lead;
}

// The part's name without the view that Nuke ("rgba_left") and Blender ("Combined.left") put after it.
static char *part_layer_name(const Part *part) {
    const char *name = attributes_string(&part->attributes, "name");
    const char *view = attributes_string(&part->attributes, "view");
    char *layer = string_copy(name ? name : "");
    int kept = view && *view ? (int)strlen(layer) - (int)strlen(view) : -1;
    if (kept >= 0 && strcmp(layer + kept, view) == 0 && (kept == 0 || strchr("._", layer[kept - 1])))
        layer[max_int(kept - 1, 0)] = 0;
    return layer;
}

// `own` may be NULL.
static const Pass *pass_named_by(const Renderer *own, const char *path) {
    for (const Renderer *renderer = renderers; renderer < renderers + renderer_count; renderer++)
        for (const Pass *pass = renderer->passes; pass->name; pass++)
            if ((renderer == own || !(pass->traits & PASS_ELSEWHERE_LIGHT)) &&
                (*pass->name ? path_scope_length(path, pass->name) >= 0 : !*path))
                return pass;
    return NULL;
}

const Pass *pass_named(const char *path) {
    return pass_named_by(NULL, path);
}

typedef struct {
    const char *family;
    int slot;
    char letter;
} Component;

static Component component_named(const char *name) {
    static const char *const families[] = {"RGBA", "XYZW", "UV"};
    static const char *const words[] = {"red", "green", "blue", "alpha"};
    for (int slot = 0; slot < COUNT_OF(words); slot++)
        if (strcasecmp(name, words[slot]) == 0)
            return (Component){families[0], slot, families[0][slot]};
    char letter = strlen(name) == 1 ? (char)toupper((unsigned char)*name) : '?';
    for (int index = 0; index < COUNT_OF(families); index++) {
        const char *place = strchr(families[index], letter);
        if (place)
            return (Component){families[index], (int)(place - families[index]), letter};
    }
    return (Component){"", 0, letter};
}

static Group *find_layer(const GroupIndex *index, const Group *like) {
    for (int place = index->count - 1; place >= 0; place--) {
        Group *group = &index->groups[place];
        if (group->part == like->part && group->family && *group->family == *like->family &&
            group->viewless == like->viewless && strcmp(group->path, like->path) == 0)
            return group;
    }
    return NULL;
}

const Group *group_index_find(const GroupIndex *index, const Part *part, const char *path,
                              const char *family) {
    Group like = {.part = (Part *)part, .path = (char *)path, .family = family};
    const Group *found = find_layer(index, &like);
    like.viewless = true;
    return found ? found : find_layer(index, &like);
}

// Enters a channel by itself, and as a component of its layer. Takes its path.
static void enter(GroupIndex *index, Group single) {
    APPEND(index->groups, index->count, single);
    const char *dot = strrchr(single.path, '.');
    Component component = component_named(dot ? dot + 1 : single.path);
    Group fresh = {.part = single.part,
                   .path = string_format("%.*s", dot ? (int)(dot - single.path) : 0, single.path),
                   .family = component.family,
                   .qualified = single.qualified,
                   .viewless = single.viewless};
    Group *layer = find_layer(index, &fresh);
    if (layer) {
        memory_free(fresh.path);
    } else {
        APPEND(index->groups, index->count, fresh);
        layer = &index->groups[index->count - 1];
    }
    // Components of no family keep the order in which they come.
    int slot = *component.family ? component.slot : min_int((int)strlen(layer->letters), 3);
    if (!layer->channels[slot]) {
        layer->channels[slot] = single.channels[0];
        layer->letters[strlen(layer->letters)] = component.letter;
    }
}

static void mark_vectors(GroupIndex *index, int first) {
    for (Group *layer = index->groups + first; layer < index->groups + index->count; layer++) {
        if (!layer->family || *layer->family != 'X' || !layer->channels[0] || !layer->channels[2])
            continue;
        for (Group *single = layer - 1; single < index->groups + index->count; single++)
            single->in_vector |= !single->family && single->channels[0] == layer->channels[2];
    }
}

static void enter_part(GroupIndex *index, Part *part, const Views *views, const char *view) {
    const char *own_view = attributes_string(&part->attributes, "view");
    bool lists_views = attributes_find(&part->attributes, "multiView");
    char *layer = index->multipart ? part_layer_name(part) : string_copy("");
    const Pass *pass = pass_named(layer);
    bool names_data = pass && pass->role != ROLE_COLOR; // its R, G and B are then no picture
    bool first_view_is_unnamed = lists_views && views_lead(part, views);
    int first = index->count;
    for (int number = 0; number < part->channel_count; number++) {
        Channel *channel = part->channels[number];
        char *name = channel_plain_name(part, channel);
        bool is_respelled = strcmp(name, channel->name) != 0;
        const char *belongs = strchr(name, '.') || lists_views ? take_view(name, views) : NULL;
        if (!belongs && first_view_is_unnamed)
            belongs = views->names[0];
        if (own_view && *own_view)
            belongs = own_view;
        if (belongs && strcmp(belongs, view) != 0) {
            memory_free(name);
            continue;
        }
        Group single = {part, name, {channel}, .viewless = views->count > 1 && !belongs};
        if (is_respelled) // for those who name it as the file does
            APPEND(index->groups, index->count,
                   (Group){part, string_copy(channel->name), {channel}, .viewless = single.viewless});
        bool repeats_layer = strncasecmp(name, layer, strlen(layer)) == 0 && name[strlen(layer)] == '.';
        if (*layer && !repeats_layer) {
            Group qualified = single;
            qualified.path = string_format("%s.%s", layer, name);
            qualified.qualified = true;
            enter(index, qualified);
        }
        if (names_data && component_named(name).letter != '?')
            memory_free(name);
        else
            enter(index, single);
    }
    mark_vectors(index, first);
    memory_free(layer);
}

static bool holds_only_alpha(const Part *part, const char *view) {
    const char *own_view = attributes_string(&part->attributes, "view");
    if (part->channel_count != 1 || (own_view && *own_view && strcmp(own_view, view) != 0))
        return false;
    char *layer = part_layer_name(part), *name = channel_plain_name(part, part->channels[0]),
         *dot = strrchr(name, '.');
    bool is_alpha = component_named(dot ? dot + 1 : name).letter == 'A';
    if (dot)
        *dot = 0;
    const Pass *pass = pass_named(dot ? name : "");
    bool found = strcasecmp(layer, "alpha") == 0 || (is_alpha && pass && pass->role == ROLE_COLOR);
    memory_free(layer);
    memory_free(name);
    return found;
}

static Part *find_alpha_part(const Frame *frame, const char *view) {
    Part *found = NULL;
    int count = 0;
    for (int number = 0; number < frame->part_count; number++)
        if (holds_only_alpha(frame->parts[number], view)) {
            found = frame->parts[number];
            count++;
        }
    return count == 1 ? found : NULL;
}

GroupIndex group_index_new(const Frame *frame, const char *view) {
    GroupIndex index = {.multipart = frame->part_count > 1, .renderer = renderer_of(frame)};
    Views views = views_of(frame);
    if (!view)
        view = views.count ? views.names[0] : "";
    for (int number = 0; number < frame->part_count; number++)
        enter_part(&index, frame->parts[number], &views, view);
    for (int place = 0; place < index.count; place++)
        index.groups[place].bare_path = path_undecorated(index.groups[place].path);
    index.alpha_part = find_alpha_part(frame, view);
    views_free(&views);
    return index;
}

void group_index_free(GroupIndex *index) {
    for (int place = 0; place < index->count; place++) {
        memory_free(index->groups[place].path);
        memory_free(index->groups[place].bare_path);
    }
    memory_free(index->groups);
}

bool channel_is_color(const Part *part, const Channel *channel) {
    Views views = {0};
    views_add_listed(&views, part);
    char *name = channel_plain_name(part, channel), *part_name = part_layer_name(part);
    take_view(name, &views);
    char *dot = strrchr(name, '.');
    Component component = component_named(dot ? dot + 1 : name);
    if (dot)
        *dot = 0;
    const Pass *pass = pass_named_by(renderer_from_part(part), dot ? name : part_name);
    bool luminance = !dot && component.letter == 'Y' && !part_find_channel(part, "X");
    bool light = pass ? pass->role == ROLE_COLOR || pass->role == ROLE_DIRECT || pass->role == ROLE_INDIRECT
                      : is_light_pass_name(dot ? name : part_name);
    memory_free(name);
    memory_free(part_name);
    views_free(&views);
    return light && channel->type != PIXEL_UINT && (*component.family == 'R' || luminance);
}
