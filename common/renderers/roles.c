#include "renderers/roles.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "renderers/roles_lookup.h"

const char *const role_names[ROLE_COUNT] = {
    "color", "depth",    "coc",       "normal",    "albedo", "motion",   "forward-motion",
    "id",    "position", "roughness", "metalness", "direct", "indirect", "matte"};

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

// Says "no <kind> <name> among <the frame's channels>; <advice>".
static bool report_missing(const Frame *frame, const char *kind, const char *name, const char *advice,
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

static bool search(const Query *query, Layer *layer, const Group **group, Error *error) {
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
    if (!search(query, layer, group, error))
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

// The view layer that a colour belongs to: ViewLayer for ViewLayer.Combined, and fg for fg.R.
static char *scope_of(const GroupIndex *index, const Group *color) {
    const char *part = attributes_string(&color->part->attributes, "name");
    if (!*color->path)
        return string_copy(index->multipart && part && !pass_named(part) ? part : "");
    char *scope = string_copy(color->path), *dot = strrchr(scope, '.');
    if (!color->family) {
        *(dot ? dot : scope) = 0;
        dot = strrchr(scope, '.');
    }
    const Pass *pass = pass_named(scope);
    if (dot || (pass && pass->role == ROLE_COLOR))
        *(dot ? dot : scope) = 0;
    return scope;
}

static bool has_scope(const GroupIndex *index, const char *scope) {
    size_t length = strlen(scope);
    for (int place = 0; place < index->count; place++) {
        const char *path = index->groups[place].path;
        if (strncasecmp(path, scope, length) == 0 && (path[length] == '.' || !path[length]))
            return true;
    }
    return false;
}

// A frame without views suits any, since it may be one eye's own file.
static bool check_view(const Frame *frame, const char *view, Error *error) {
    char *names[MOST_VIEWS], *list = NULL;
    int count = frame_views(frame, names);
    bool known = !view || !names[0];
    for (int index = 0; index < count && names[index]; index++) {
        known = known || strcmp(names[index], view) == 0;
        string_append(&list, "%s%s", list ? ", " : "", names[index]);
        memory_free(names[index]);
    }
    if (!known)
        error_set(error, "no view \"%s\" among %s; check --view", view, list);
    memory_free(list);
    return known;
}

// Sets the lookup up even when it fails.
static bool lookup_open(Lookup *lookup, const Frame *frame, const RoleChoices *choices, Error *error) {
    static const RoleChoices none;
    choices = choices ? choices : &none;
    const char *wanted = choices->layer ? choices->layer : "";
    *lookup = (Lookup){frame, choices, choices->current_view ? choices->current_view : choices->view,
                       .scope = string_copy(wanted)};
    lookup->index = group_index_new(frame, lookup->view);
    Query query = {&lookup->index, ROLE_COLOR, choices->channels[ROLE_COLOR], wanted, !*wanted};
    const Group *group;
    if (!check_view(frame, lookup->view, error) || !search_role(frame, &query, &lookup->color, &group, error))
        return false;
    if (!lookup->color.part && *wanted && !has_scope(&lookup->index, wanted)) {
        query = (Query){&lookup->index, ROLE_COLOR, wanted, "", true};
        if (!roles_search(&query, &lookup->color, &group, error))
            return false;
        if (!group)
            return report_missing(frame, "layer", wanted, "check --layer", error);
    }
    if (lookup->color.part && group &&
        !(*wanted && strcasecmp(wanted, group->path) == 0 && !strchr(wanted, '.'))) {
        memory_free(lookup->scope);
        lookup->scope = scope_of(&lookup->index, group);
    }
    return true;
}

static void lookup_close(Lookup *lookup) {
    group_index_free(&lookup->index);
    memory_free(lookup->scope);
}

static Query lookup_query(const Lookup *lookup, Role role, const char *name) {
    // Blender's Composite layer is made from the view layers, and has no passes of its own.
    bool open = !*lookup->scope || strcasecmp(lookup->scope, "Composite") == 0;
    return (Query){&lookup->index, role, name, lookup->scope, open, lookup->color.part};
}

static bool lookup_role(const Lookup *lookup, Role role, Layer *layer, Error *error) {
    if (role == ROLE_COLOR) {
        *layer = lookup->color;
        return !lookup->frame->companions[role] ||
               error_set(error, "the colour cannot come from another file; give that file as the input");
    }
    if (lookup->frame->companions[role])
        return find_in_companion(lookup, role, layer, error);
    Query query = lookup_query(lookup, role, lookup->choices->channels[role]);
    query.other_scopes |= query.name != NULL;
    const Group *group;
    return search_role(lookup->frame, &query, layer, &group, error);
}

bool role_find(const Frame *frame, const RoleChoices *choices, Role role, Layer *layer, Error *error) {
    Lookup lookup;
    bool clear = lookup_open(&lookup, frame, choices, error) && lookup_role(&lookup, role, layer, error);
    lookup_close(&lookup);
    if (!clear)
        *layer = (Layer){0};
    return clear;
}

bool layer_find(const Frame *frame, const RoleChoices *choices, const char *name, Layer *layer,
                Error *error) {
    Lookup lookup;
    bool has_color = lookup_open(&lookup, frame, choices, error) && lookup.color.part;
    Query query = lookup_query(&lookup, ROLE_COUNT, name);
    query.other_scopes |= !has_color;
    const Group *group;
    bool clear = search(&query, layer, &group, error);
    lookup_close(&lookup);
    return clear;
}

Layer role_optional(const Frame *frame, const RoleChoices *choices, Role role) {
    Layer layer;
    Error error;
    if (!role_find(frame, choices, role, &layer, &error))
        fail("%s: %s", frame->origin, error.message);
    char *names = NULL;
    for (int slot = 0; slot < 4 && layer.channels[slot]; slot++)
        string_append(&names, "%s%s", names ? ", " : "", layer.channels[slot]->name);
    verbose("%s: %s: %s", frame->origin, role_names[role], names ? names : "none");
    memory_free(names);
    return layer;
}

Layer role_required(const Frame *frame, const RoleChoices *choices, Role role) {
    Layer layer = role_optional(frame, choices, role);
    if (!layer.part)
        fail("%s: no %s channel%s among %s; %s with --%s", frame->origin,
             role == ROLE_COLOR ? "colour" : role_names[role], role_width(role) > 1 ? "s" : "",
             channel_list(frame),
             role == ROLE_COC       ? "run coc first, or name one"
             : role_width(role) > 1 ? "name them"
                                    : "name one",
             role_names[role]);
    return layer;
}

// Whether the colour was picked from among several view layers.
static bool has_rival_layers(const Lookup *lookup) {
    Query query = {&lookup->index, ROLE_COLOR, NULL, "", true};
    Layer layer;
    const Group *group;
    return !roles_search(&query, &layer, &group, &(Error){0});
}

Channel *role_add_channel(Frame *frame, const RoleChoices *choices, Role role, Part *part) {
    Lookup lookup;
    Error error;
    if (!lookup_open(&lookup, frame, choices, &error))
        fail("%s: %s", frame->origin, error.message);
    // The first view layer to ask gets the plain name, which is the one that other programs look for.
    const char *owner = attributes_string(&part->attributes, OWNER_ATTRIBUTE);
    bool taken = owner && strcasecmp(owner, lookup.scope) != 0;
    if (!owner && has_rival_layers(&lookup))
        attributes_set_string(&part->attributes, OWNER_ATTRIBUTE, lookup.scope);
    char *name = view_channel_name(part, lookup.view, taken ? lookup.scope : "", role_names[role]);
    lookup_close(&lookup);
    Channel *channel = part_add_channel(part, name, PIXEL_FLOAT);
    memory_free(name);
    return channel;
}
