#include "renderers/roles.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "renderers/roles/companion.h"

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
    bool clear = search_named(&query, layer, &group, error);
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

Layer role_true_depth(const Frame *frame, const RoleChoices *choices) {
    Layer depth = role_required(frame, choices, ROLE_DEPTH);
    if (depth.only_a_guide && !choices->channels[ROLE_DEPTH])
        fail(
            "%s: %s adds up through mirrors and glass, so it is no depth; render the Z pass, or insist with --depth",
            frame->origin, depth.channels[0]->name);
    return depth;
}

void roles_prepare(Frame *frame, const RoleChoices *choices) {
    char *views[MOST_VIEWS];
    Attributes *header = &frame->parts[0]->attributes;
    for (int view = 0, count = frame_views(frame, views); view < count; memory_free(views[view++])) {
        RoleChoices viewed = roles_in_view(choices, views[view]);
        Lookup lookup;
        // The tool reports what is wrong when it looks for itself.
        bool found = lookup_open(&lookup, frame, &viewed, &(Error){0});
        const char *earlier = attributes_string(header, CHOSEN_ATTRIBUTE);
        if (found && lookup.has_rivals)
            attributes_set_string(header, CHOSEN_ATTRIBUTE,
                                  !earlier || strcasecmp(earlier, lookup.scope) == 0 ? lookup.scope : "");
        Part *alpha = found ? lookup.color.alpha_part : NULL;
        if (alpha && alpha->channels[0]->pixels)
            part_set_data_window(alpha, box_union(alpha->data_window, lookup.color.part->data_window));
        lookup_close(&lookup);
    }
}

Part *part_for_new_layer(Frame *frame, Part *beside, const char *layer) {
    const char *own_name = attributes_string(&beside->attributes, "name");
    const char *view = attributes_string(&beside->attributes, "view");
    const Renderer *renderer = renderer_of(frame);
    if (!renderer || !renderer->has_part_for_each_pass || !own_name)
        return beside;
    char *name = view && *view ? string_format("%s.%s", layer, view) : string_copy(layer);
    Part *part = frame_part_named(frame, name);
    if (!part) {
        // OpenEXR wants these to be the same in every part.
        static const char *const shared[] = {"view", "pixelAspectRatio", "timeCode", "chromaticities"};
        part = frame_add_part(frame, beside->data_window, beside->display_window);
        attributes_set_string(&part->attributes, "name", name);
        attributes_set_string(&part->attributes, "colorInteropID", "data");
        for (int index = 0; index < COUNT_OF(shared); index++) {
            const Attribute *item = attributes_find(&beside->attributes, shared[index]);
            if (item)
                attributes_set(&part->attributes, item->name, item->type, item->value, item->size);
        }
    }
    part_set_data_window(part, box_union(part->data_window, beside->data_window));
    memory_free(name);
    return part;
}

Channel *role_add_channel(Frame *frame, const RoleChoices *choices, Role role, Part *beside) {
    Lookup lookup;
    Error error;
    if (!lookup_open(&lookup, frame, choices, &error))
        fail("%s: %s", frame->origin, error.message);
    Part *part = part_for_new_layer(frame, beside, role_names[role]);
    // The first view layer to ask gets the plain name, which is the one that other programs look for.
    const char *owner = attributes_string(&part->attributes, OWNER_ATTRIBUTE);
    bool taken = owner && strcasecmp(owner, lookup.scope) != 0;
    if (!owner && lookup.has_rivals)
        attributes_set_string(&part->attributes, OWNER_ATTRIBUTE, lookup.scope);
    char *name = view_channel_name(part, lookup.view, taken ? lookup.scope : "", role_names[role]);
    lookup_close(&lookup);
    // 0.1.0 left it beside the colour.
    Channel *old = part != beside ? part_find_channel(beside, name) : NULL;
    if (old)
        part_remove_channel(beside, old);
    Channel *channel = part_add_channel(part, name, PIXEL_FLOAT);
    memory_free(name);
    return channel;
}
