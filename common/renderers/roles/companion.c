#include "renderers/roles/companion.h"

#include <string.h>

#include "base/memory.h"

// A file that was given for a role and names no such pass holds it as its picture, or as its only layer.
static void take_whole_file(const GroupIndex *index, Role role, Layer *layer) {
    const Group *only = NULL;
    for (const Group *group = index->groups; group < index->groups + index->count; group++) {
        if (!group->family || group->qualified || strcmp(group->letters, "A") == 0)
            continue;
        if (only)
            return;
        only = group;
    }
    if (!only && index->count > 0)
        only = index->groups;
    if (!only)
        return;
    const Pass *named = pass_named(only->path);
    bool other_pass = named && (named->role != ROLE_COLOR || strchr(only->path, '.'));
    bool several = only->family && !*only->family && only->channels[1];
    // The channels' names say nothing of their meaning, so the renderer's usual pass does.
    const Pass *usual = index->renderer ? index->renderer->passes : NULL;
    while (usual && usual->role != role)
        usual = usual[1].name ? usual + 1 : NULL;
    if (other_pass || several || !group_take(index, only, role, usual, layer))
        *layer = (Layer){0};
}

static int view_count(const Frame *frame) {
    char *names[MOST_VIEWS];
    int count = frame_views(frame, names);
    for (int index = 0; index < count; index++)
        memory_free(names[index]);
    return count;
}

static bool check_companion(const Lookup *lookup, Role role, const Layer *layer, Error *error) {
    const Frame *companion = lookup->frame->companions[role];
    if (!layer->part) {
        char *list = channel_list(companion);
        error_set(error, "%s has no %s among %s; name it with --%s", companion->origin, role_names[role],
                  list, role_names[role]);
        memory_free(list);
        return false;
    }
    if (view_count(lookup->frame) > view_count(companion) && !lookup->choices->view)
        return error_set(error, "it is stereo, but %s has %s for one view only; say which with --view",
                         companion->origin, role_names[role]);
    const Part *color = lookup->color.part;
    if (!color)
        return true;
    // Pixels pair by coordinate. A pass may be cropped to its contents, or have overscan in its display
    // window.
    Box have = layer->part->display_window, need = color->display_window;
    bool same_center = 2 * have.x + have.width == 2 * need.x + need.width &&
                       2 * have.y + have.height == 2 * need.y + need.height;
    return same_center || box_equal(have, color->data_window) ||
           error_set(
               error,
               "the %s in %s (%dx%d at %d,%d) does not cover the colour (%dx%d at %d,%d) pixel for pixel; render both at the same size",
               role_names[role], companion->origin, have.width, have.height, have.x, have.y, need.width,
               need.height, need.x, need.y);
}

bool find_in_companion(const Lookup *lookup, Role role, Layer *layer, Error *error) {
    const Frame *companion = lookup->frame->companions[role];
    GroupIndex index = group_index_new(companion, lookup->view);
    if (!index.renderer)
        index.renderer = lookup->index.renderer;
    Query query = {&index, role, lookup->choices->channels[role], lookup->scope, true};
    const Group *group;
    bool clear =
        search_role(companion, &query, layer, &group, error) || error_prefix(error, companion->origin);
    if (clear && !layer->part)
        take_whole_file(&index, role, layer);
    group_index_free(&index);
    return clear && check_companion(lookup, role, layer, error);
}
