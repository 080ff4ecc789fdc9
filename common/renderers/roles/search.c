#include "renderers/roles/search.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"

// What makes one candidate worse than another, weightiest first.
enum {
    DEMERIT_SCOPE,
    DEMERIT_VIEWLESS,
    DEMERIT_NAMELESS, // bare R, G and B, or Z, in a part whose own name says nothing
    DEMERIT_ORDER,    // in the table, where the frame's own renderer comes first
    DEMERIT_GREY,
    DEMERIT_QUALIFIED,
    DEMERIT_AWAY, // from the colour's part
    DEMERIT_SPELLING,
    DEMERIT_OPAQUE,
    DEMERIT_COUNT
};

typedef struct {
    const Group *group;
    Layer layer;
    int demerits[DEMERIT_COUNT];
    Ties rivals; // those that are just as good
} Candidate;

static const Pass plain_pass = {.name = "", .motion_scale = {1, 1}};

int role_width(Role role) {
    switch (role) {
    case ROLE_DEPTH:
    case ROLE_COC:
    case ROLE_ID:
    case ROLE_ROUGHNESS:
    case ROLE_METALNESS:
    case ROLE_MATTE:
        return 1;
    case ROLE_MOTION:
    case ROLE_FORWARD_MOTION:
        return 2;
    default:
        return 3;
    }
}

static bool take_color(const GroupIndex *index, const Group *group, const Pass *pass, Layer *layer) {
    Channel *const *own = group->channels, **taken = layer->channels;
    if (!group->family)
        return false;
    bool grey = *group->family == 'X' && own[1] && !own[0];
    if (!grey && !(*group->family == 'R' && own[0] && own[1] && own[2]))
        return false;
    for (int slot = 0; slot < 3; slot++)
        taken[slot] = own[grey ? 1 : slot];
    const Group *alpha = grey ? group_index_find(index, group->part, group->path, "RGBA") : group;
    if (pass->traits & PASS_LOOSE_ALPHA && !own[3])
        alpha = group_index_find(index, group->part, "", "RGBA");
    taken[3] = alpha ? alpha->channels[3] : NULL;
    if (!taken[3] && pass != &plain_pass && index->alpha_part) {
        layer->alpha_part = index->alpha_part;
        taken[3] = index->alpha_part->channels[0];
    }
    return true;
}

static bool take_channels(const Group *group, Role role, const Pass *pass, Channel **taken) {
    Channel *const *own = group->channels;
    if (role == ROLE_COUNT || role_width(role) == 1) {
        for (int slot = 0, count = 0; slot < 4; slot++)
            if (own[slot] && (count == 0 || role == ROLE_COUNT))
                taken[count++] = own[slot];
        if (role == ROLE_DEPTH && group->family && *group->family == 'X' && own[2])
            taken[0] = own[2];
        return true;
    }
    if (!group->family || !*group->family)
        return false;
    for (int slot = 0; slot < role_width(role); slot++)
        if (!(taken[slot] = own[slot + (pass->traits & PASS_SECOND_PAIR ? 2 : 0)]))
            return false;
    return true;
}

bool group_take(const GroupIndex *index, const Group *group, Role role, const Pass *pass, Layer *layer) {
    pass = pass ? pass : &plain_pass;
    *layer = (Layer){.part = group->part,
                     .depth_type = pass->depth_type,
                     .motion_scale = {pass->motion_scale[0], pass->motion_scale[1]},
                     .camera_space = pass->traits & PASS_CAMERA_SPACE,
                     .unsure = pass->traits & PASS_UNSURE ||
                               (role == ROLE_DEPTH && index->renderer && index->renderer->may_scale_depth),
                     .only_a_guide = pass->traits & PASS_ONLY_A_GUIDE,
                     .is_unlisted = pass == &plain_pass};
    return role == ROLE_COLOR ? take_color(index, group, pass, layer)
                              : take_channels(group, role, pass, layer->channels);
}

int group_match_pass(const GroupIndex *index, const Group *group, const char *path, const Pass *pass) {
    if (pass->components && !(strspn(group->letters, pass->components) == strlen(group->letters) &&
                              strlen(group->letters) == strlen(pass->components)))
        return -1;
    if (strcmp(pass->name, ANY_LAYER) == 0) {
        // Parts are told apart by other means, and Cryptomatte only looks like a picture.
        if (pass->role == ROLE_COLOR && (index->multipart || strcasestr(group->path, "crypto")))
            return -1;
        // Ids of faces would make an object of each triangle.
        if (pass->role == ROLE_ID && (strcasestr(path, "prim") || strcasestr(path, "face")))
            return -1;
        return !pass_named(group->path) || role_width(pass->role) == 1 ? 0 : -1;
    }
    if (pass->traits & PASS_EXACT)
        return !group->qualified && strcmp(group->path, pass->name) == 0 ? 0 : -1;
    if (group->in_vector && !strchr(pass->name, '.'))
        return -1;
    // A layer of several oddly named channels does not say which of them is meant.
    if (group->family && !*group->family && group->channels[1])
        return -1;
    return path_scope_length(path, pass->name);
}

// A channel under a plain name may still have been made for one view layer alone.
static bool belongs_elsewhere(const Query *query, const Group *group) {
    const char *owner = attributes_string(&group->part->attributes, OWNER_ATTRIBUTE);
    if (query->role == ROLE_COC && owner)
        return strcasecmp(owner, query->scope) != 0;
    if (!query->home || group->part == query->home || group->family)
        return false;
    const Group *picture = group_index_find(query->index, group->part, "", "RGBA");
    return picture && picture->channels[0] && !query->other_scopes;
}

// 0 for the view layer that is wanted, more for one that will do, and -1 for one that will not.
static int scope_demerit(const Query *query, const Group *group, int length, bool needs_own_scope) {
    if (length == (int)strlen(query->scope) && strncasecmp(group->path, query->scope, length) == 0)
        return length > 0 || query->role != ROLE_COLOR || query->name ? 0 : 2;
    if (query->name)
        return length == 0 ? 1 : query->other_scopes ? 2 : -1;
    if (length == 0)
        return (query->role == ROLE_COLOR && !query->other_scopes) || belongs_elsewhere(query, group) ? -1
                                                                                                      : 1;
    return query->other_scopes && !needs_own_scope ? 2 : -1;
}

static const char *group_title(const Group *group) {
    const char *part = attributes_string(&group->part->attributes, "name");
    return *group->path ? group->path : part ? part : group->channels[0]->name;
}

static void consider(const Query *query, Candidate *best, Candidate next, const char *name,
                     int scope_length) {
    const Group *group = next.group;
    int *demerits = next.demerits;
    // "Mist.Z" is not the Z of a view layer called Mist, nor is every layer's R, G and B its picture.
    demerits[DEMERIT_SCOPE] = scope_demerit(query, group, scope_length, !group->family || !*name);
    if (demerits[DEMERIT_SCOPE] < 0)
        return;
    bool color = query->role == ROLE_COLOR;
    demerits[DEMERIT_VIEWLESS] = group->viewless;
    bool bare =
        color ? !*group->path : strlen(group->path) == 1 && !group->family && group->part != query->home;
    demerits[DEMERIT_NAMELESS] = query->index->multipart && bare;
    demerits[DEMERIT_GREY] = color && next.layer.channels[0] == next.layer.channels[1];
    demerits[DEMERIT_QUALIFIED] = group->qualified;
    demerits[DEMERIT_AWAY] = group->part != query->home;
    demerits[DEMERIT_SPELLING] = 2 * !strstr(group->path + scope_length, name) + !group->family;
    demerits[DEMERIT_OPAQUE] = demerits[DEMERIT_NAMELESS] && !next.layer.channels[3];
    int place = 0;
    while (place < DEMERIT_COUNT && demerits[place] == best->demerits[place])
        place++;
    if (!best->group || (place < DEMERIT_COUNT && demerits[place] < best->demerits[place])) {
        memory_free(best->rivals.groups);
        *best = next;
    } else if (place == DEMERIT_COUNT &&
               (group->part != best->group->part || strcmp(group->path, best->group->path) != 0)) {
        APPEND(best->rivals.groups, best->rivals.count, group);
    }
}

// Tries the group as each pass of the role. With `named`, only its meaning is in question.
static void consider_passes(const Query *query, const Group *group, bool named, Candidate *best) {
    const GroupIndex *index = query->index;
    int order = 0;
    for (const Renderer *renderer = renderers; renderer < renderers + renderer_count; renderer++)
        for (const Pass *pass = renderer->passes; pass->name; pass++, order++) {
            bool own = renderer == index->renderer;
            if (pass->role != query->role || (pass->traits & PASS_MARKED && !own))
                continue;
            Candidate next = {group};
            int scope_length = group_match_pass(index, group, group->path, pass);
            bool is_decorated = scope_length < 0 && group->bare_path;
            if (is_decorated)
                scope_length = group_match_pass(index, group, group->bare_path, pass);
            if (scope_length < 0 || !group_take(index, group, query->role, pass, &next.layer))
                continue;
            if (named && scope_length > 0 && !group->family)
                continue; // "Denoising Depth.Z" means what its layer does, not what Z does
            next.layer.renderer = renderer->name;
            // The native names stay ahead, unless the frame's renderer means something else by them.
            bool wildcard = strcmp(pass->name, ANY_LAYER) == 0 && role_width(pass->role) > 1;
            int tier = wildcard                            ? 6
                       : is_decorated                      ? 5 - own
                       : own && pass->traits & PASS_MARKED ? 0
                       : !renderer->name                   ? 1
                       : own                               ? 2
                                                           : 3;
            next.demerits[DEMERIT_ORDER] = tier << 16 | order;
            Query anywhere = {index, query->role, "", "", true};
            consider(named ? &anywhere : query, best, next, pass->name, named ? 0 : scope_length);
        }
}

static void consider_name(const Query *query, const Group *group, Candidate *best) {
    int scope_length = path_scope_length(group->path, query->name);
    if (scope_length < 0 || (group->in_vector && scope_length > 0 && !strchr(query->name, '.')))
        return;
    // A named layer keeps the meaning that the table gives it: --motion Vector is still Y up.
    Candidate next = {0};
    consider_passes(query, group, true, &next);
    memory_free(next.rivals.groups);
    if (!next.group && !group_take(query->index, group, query->role, NULL, &next.layer))
        return;
    consider(query, best, (Candidate){group, next.layer}, query->name, scope_length);
}

// The same goes for a channel that is named by itself: --depth "Denoising Depth.Z" is a ray's length.
static void inherit_meaning(const Query *query, Layer *layer) {
    const GroupIndex *index = query->index;
    Candidate known = {0};
    for (const Group *group = index->groups; group < index->groups + index->count; group++)
        for (int slot = 0; slot < 4; slot++)
            if (group->channels[slot] == layer->channels[0])
                consider_passes(query, group, true, &known);
    memory_free(known.rivals.groups);
    if (known.group && known.layer.channels[0] == layer->channels[0])
        *layer = known.layer;
}

static bool report_rivals(const Query *query, const Candidate *best, Error *error) {
    char *titles = string_copy(group_title(best->group));
    for (int place = 0; place < best->rivals.count; place++)
        string_append(&titles, ", %s", group_title(best->rivals.groups[place]));
    if (query->name)
        error_set(error, "\"%s\" could be any of %s; give its full name, or pick one with --layer",
                  query->name, titles);
    else
        error_set(error, "%s are equally good as %s; pick a view layer with --layer, or name one with --%s",
                  titles, role_names[query->role], role_names[query->role]);
    memory_free(titles);
    return false;
}

static Candidate find_best(const Query *query) {
    Candidate best = {0};
    for (int place = 0; place < query->index->count; place++) {
        if (query->name)
            consider_name(query, &query->index->groups[place], &best);
        else
            consider_passes(query, &query->index->groups[place], false, &best);
    }
    return best;
}

Ties roles_search_ties(const Query *query) {
    Candidate best = find_best(query);
    if (best.group)
        APPEND(best.rivals.groups, best.rivals.count, best.group);
    return best.rivals;
}

bool roles_search(const Query *query, Layer *layer, const Group **group, Error *error) {
    Candidate best = find_best(query);
    *layer = best.layer;
    *group = best.group;
    if (query->name && best.group && query->role == ROLE_DEPTH)
        inherit_meaning(query, layer);
    bool clear = !best.rivals.count || report_rivals(query, &best, error);
    memory_free(best.rivals.groups);
    return clear;
}
