#include "renderers/roles/candidates.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "renderers/layer_names.h"
#include "renderers/roles/search.h"

static bool is_view_layer(const GroupIndex *index, const char *path) {
    size_t length = strlen(path);
    for (const Group *group = index->groups; group < index->groups + index->count; group++)
        if (group->family && strncasecmp(group->path, path, length) == 0 && group->path[length] == '.')
            return true;
    return false;
}

// Every layer ends in the pass with no name, but is the picture only if it is a view layer's own R, G and B.
static bool could_be(const GroupIndex *index, const Group *group, const Pass *pass, Layer *layer) {
    bool fits = group_match_pass(index, group, group->path, pass) >= 0 ||
                (group->bare_path && group_match_pass(index, group, group->bare_path, pass) >= 0);
    return fits && group_take(index, group, pass->role, pass, layer) &&
           (*pass->name || !*group->path || is_view_layer(index, group->path));
}

// Returns whether the view has one of its own.
static bool add_passes(const GroupIndex *index, Role role, bool wildcards, ChannelSet *set) {
    bool found = false;
    for (const Renderer *renderer = renderers; renderer < renderers + renderer_count; renderer++) {
        for (const Pass *pass = renderer->passes; pass->name; pass++) {
            if (pass->role != role || (pass->traits & PASS_MARKED && renderer != index->renderer) ||
                (strcmp(pass->name, ANY_LAYER) == 0) != wildcards)
                continue;
            for (const Group *group = index->groups; group < index->groups + index->count; group++) {
                Layer layer;
                if (!could_be(index, group, pass, &layer))
                    continue;
                channel_set_add_layer(set, layer.channels);
                found |= !group->viewless && (*pass->name || !*group->path);
            }
        }
    }
    return found;
}

static void add_role(const GroupIndex *index, Role role, ChannelSet *set) {
    // Any layer with alpha can be the picture, but only for want of a better one.
    if (!add_passes(index, role, false, set) || role != ROLE_COLOR)
        add_passes(index, role, true, set);
    if (role == ROLE_COLOR && index->alpha_part)
        channel_set_add_part(set, index->alpha_part);
}

static void add_view(const GroupIndex *index, unsigned roles, const Names *names, ChannelSet *set) {
    for (int name = 0; name < names->count; name++) {
        for (const Group *group = index->groups; group < index->groups + index->count; group++)
            if (path_scope_length(group->path, names->items[name]) >= 0)
                channel_set_add_layer(set, group->channels);
        for (Role role = 0; role < ROLE_COUNT; role++)
            roles |= strcasecmp(names->items[name], role_names[role]) == 0 ? ROLE_BIT(role) : 0;
    }
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (roles & ROLE_BIT(role))
            add_role(index, role, set);
}

void candidates_add(const Frame *frame, unsigned roles, const char *names, ChannelSet *set) {
    Names listed = names_split(names);
    char *views[MOST_VIEWS];
    for (int view = 0, count = frame_views(frame, views); view < count; memory_free(views[view++])) {
        GroupIndex index = group_index_new(frame, views[view]);
        add_view(&index, roles, &listed, set);
        group_index_free(&index);
    }
    names_free(&listed);
}
