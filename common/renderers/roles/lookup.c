#include "renderers/roles/lookup.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"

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

// Of these roles, whether the view layer has any.
static bool has_passes(const GroupIndex *index, const Group *color, unsigned roles) {
    char *scope = scope_of(index, color);
    const Group *group = NULL;
    for (Role role = ROLE_COLOR + 1; role < ROLE_COUNT && !group; role++)
        if (roles & ROLE_BIT(role))
            roles_search(&(Query){index, role, NULL, scope, false, color->part}, &(Layer){0}, &group,
                         &(Error){0});
    memory_free(scope);
    return group;
}

static const Group *only_one_with(const GroupIndex *index, const Ties *ties, unsigned roles) {
    const Group *found = NULL;
    for (int place = 0; place < ties->count; place++) {
        if (!has_passes(index, ties->groups[place], roles))
            continue;
        if (found)
            return NULL;
        found = ties->groups[place];
    }
    return found;
}

static const Group *one_called(const GroupIndex *index, const Ties *ties, const char *name) {
    const Group *found = NULL;
    for (int place = 0; place < ties->count && !found; place++) {
        char *scope = scope_of(index, ties->groups[place]);
        found = strcasecmp(scope, name) == 0 ? ties->groups[place] : NULL;
        memory_free(scope);
    }
    return found;
}

// Blender's compositor puts a layer with no passes beside the view layer. A pipe must stay with one of them.
static const Group *break_tie(const Lookup *lookup, const Ties *ties) {
    const Attributes *header = &lookup->frame->parts[0]->attributes;
    const char *chosen = attributes_string(header, CHOSEN_ATTRIBUTE);
    if (chosen)
        return one_called(&lookup->index, ties, chosen);
    const Group *found = NULL;
    if (lookup->choices->needed == ROLE_BIT(ROLE_COLOR) && !attributes_find(header, HISTORY_ATTRIBUTE))
        found = one_called(&lookup->index, ties, "Composite");
    found = found ? found : only_one_with(&lookup->index, ties, lookup->choices->needed);
    return found ? found : only_one_with(&lookup->index, ties, ~0U);
}

// The view layer to use when --layer names none, or "". The caller frees it.
static char *choose_scope(Lookup *lookup) {
    Ties ties = roles_search_ties(&(Query){&lookup->index, ROLE_COLOR, NULL, "", true});
    lookup->has_rivals = ties.count > 1;
    const RoleChoices *choices = lookup->choices;
    const Group *color = lookup->has_rivals && !choices->layer && !choices->channels[ROLE_COLOR]
                             ? break_tie(lookup, &ties)
                             : NULL;
    memory_free(ties.groups);
    return color ? scope_of(&lookup->index, color) : string_copy(choices->layer ? choices->layer : "");
}

static bool find_color(Lookup *lookup, const char *wanted, Error *error) {
    const Frame *frame = lookup->frame;
    const RoleChoices *choices = lookup->choices;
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

bool lookup_open(Lookup *lookup, const Frame *frame, const RoleChoices *choices, Error *error) {
    static const RoleChoices none;
    choices = choices ? choices : &none;
    *lookup = (Lookup){frame, choices, choices->current_view ? choices->current_view : choices->view};
    lookup->index = group_index_new(frame, lookup->view);
    char *wanted = choose_scope(lookup);
    lookup->scope = string_copy(wanted);
    bool clear = find_color(lookup, wanted, error);
    memory_free(wanted);
    return clear;
}

void lookup_close(Lookup *lookup) {
    group_index_free(&lookup->index);
    memory_free(lookup->scope);
}
