#include "pairing.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "inventory.h"
#include "job/steps.h"
#include "layout.h"
#include "selection.h"

typedef struct {
    const Entry *sides[2]; // the test's and the reference's; one may be NULL
} Match;

typedef bool Likeness(const Entry *test, const Entry *reference);

static bool same_name(const Entry *test, const Entry *reference) {
    return strcmp(test->name.name, reference->name.name) == 0;
}

static bool same_role(const Entry *test, const Entry *reference) {
    return test->name.main != COMPONENT_NONE && test->name.main == reference->name.main &&
           test->is_grey == reference->is_grey && strcmp(test->view, reference->view) == 0;
}

// A single part's "Z" is another file's "Z" in a part named "depth". A bare "R" could be any layer's.
static bool same_name_in_part(const Entry *test, const Entry *reference) {
    const char *name = test->plain_name;
    return strcmp(name, reference->plain_name) == 0 && strcmp(test->view, reference->view) == 0 &&
           (layer_length(name) || component_of(name) == COMPONENT_NONE);
}

// Every channel of both frames ends up in exactly one match.
static int match_channels(const Inventory *test, const Inventory *reference, Match *matches) {
    Likeness *const ways[] = {same_name, same_role, same_name_in_part};
    int way_count = COUNT_OF(ways) - (test->multipart == reference->multipart), count = reference->count;
    bool *taken = NEW_ARRAY(bool, test->count);
    for (int index = 0; index < count; index++)
        matches[index] = (Match){{NULL, &reference->entries[index]}};
    for (int way = 0; way < way_count; way++) {
        for (Match *match = matches; match < matches + count; match++) {
            for (int index = 0; index < test->count && !match->sides[0]; index++) {
                if (!taken[index] && ways[way](&test->entries[index], match->sides[1])) {
                    match->sides[0] = &test->entries[index];
                    taken[index] = true;
                }
            }
        }
    }
    for (int index = 0; index < test->count; index++)
        if (!taken[index])
            matches[count++] = (Match){{&test->entries[index], NULL}};
    memory_free(taken);
    return count;
}

static bool match_is_named(const char *layers, Match match) {
    return (match.sides[0] && layers_match(layers, &match.sides[0]->name)) ||
           (match.sides[1] && layers_match(layers, &match.sides[1]->name));
}

// A misspelt name must not leave a layer unchecked.
static void check_only(const char *layers, const Inventory inventories[2], const char *origin) {
    ChannelName *names = NULL;
    int count = 0;
    for (int side = 0; side < 2; side++)
        for (int index = 0; index < inventories[side].count; index++)
            APPEND(names, count, inventories[side].entries[index].name);
    char *unused = layers_find_unused(layers, names, count);
    if (unused)
        fail("%s: --only names '%s', which neither frame has; exrprobe lists the channels", origin, unused);
    memory_free(names);
}

static int select_matches(Match *matches, int count, const PairingRules *rules) {
    int kept = 0;
    for (int index = 0; index < count; index++)
        if ((!rules->only || match_is_named(rules->only, matches[index])) &&
            !(rules->ignore && match_is_named(rules->ignore, matches[index])))
            matches[kept++] = matches[index];
    return kept;
}

static void report_absent(const Match *matches, int count, int side, FrameResult *result) {
    char *line = NULL;
    for (int index = 0; index < count; index++)
        if (!matches[index].sides[side])
            string_append(&line, "%s %s",
                          line   ? ","
                          : side ? "the reference lacks"
                                 : "the test lacks",
                          matches[index].sides[!side]->name.name);
    if (!line)
        return;
    string_append(&line, "; --only or --ignore leaves channels out");
    result_add_failure(result, line);
}

static bool is_display_referred(const Frame *frame) {
    return frame->format == FORMAT_PNG || frame_has_had(frame, STEP_TONE_MAP) ||
           part_color_space(frame->parts[0]).display_encoded;
}

static void add_pair(Pairing *pairing, Match match, bool encoded) {
    const Entry *test = match.sides[0], *reference = match.sides[1];
    ChannelKind kind = test->kind == KIND_LABEL ? KIND_LABEL : reference->kind;
    ChannelPair pair = {test->channel,
                        reference->channel,
                        encoded && kind == KIND_LIGHT ? KIND_ENCODED : kind,
                        {{string_copy(test->name.name), test->name.main},
                         {string_copy(reference->name.name), reference->name.main}}};
    APPEND(pairing->pairs, pairing->pair_count, pair);
}

static int compare_layers(const ChannelPair *a, const ChannelPair *b) {
    int length = layer_length(pair_name(a)), other_length = layer_length(pair_name(b));
    int order = strncmp(pair_name(a), pair_name(b), (size_t)min_int(length, other_length));
    return order ? order : length - other_length;
}

// The main colour, then layer by layer in R, G, B, A order.
static int compare_pairs(const void *first, const void *second) {
    const ChannelPair *a = first, *b = second;
    int order = (a->names[1].main >= COMPONENT_ALPHA) - (b->names[1].main >= COMPONENT_ALPHA);
    order = order ? order : compare_layers(a, b);
    order = order ? order : (int)component_of(pair_name(a)) - (int)component_of(pair_name(b));
    return order ? order : strcmp(pair_name(a), pair_name(b));
}

static bool starts_a_color(const ChannelPair *pairs, int count) {
    for (int index = 0; index < 3; index++)
        if (index == count || !kind_is_color(pairs[index].kind) || compare_layers(pairs, pairs + index) ||
            component_of(pair_name(pairs + index)) != (Component)index ||
            !box_equal(pairs->test->window, pairs[index].test->window))
            return false;
    return true;
}

static void make_groups(Pairing *pairing) {
    if (pairing->pair_count)
        qsort(pairing->pairs, (size_t)pairing->pair_count, sizeof(ChannelPair), compare_pairs);
    for (int index = 0; index < pairing->pair_count;) {
        const ChannelPair *first = &pairing->pairs[index];
        Group group = {first, starts_a_color(first, pairing->pair_count - index) ? 3 : 1};
        APPEND(pairing->groups, pairing->group_count, group);
        index += group.count;
    }
}

// A part that is matched with several others grows in turn, so this goes on until nothing does.
static void pad_windows(const Match *matches, int count, const char *origin) {
    for (bool grew = true; grew;) {
        grew = false;
        for (const Match *match = matches; match < matches + count; match++)
            if (match->sides[0] && match->sides[1])
                grew |= layouts_pad(match->sides[0]->part, match->sides[1]->part, origin);
    }
}

Pairing pairing_make(Frame *test, Frame *reference, const PairingRules *rules, FrameResult *result) {
    Inventory inventories[2] = {inventory_take(test), inventory_take(reference)};
    if (rules->only && !rules->spares_names)
        check_only(rules->only, inventories, test->origin);
    Match *matches = NEW_ARRAY(Match, inventories[0].count + inventories[1].count);
    int count = select_matches(matches, match_channels(&inventories[0], &inventories[1], matches), rules);
    static const char nothing_left[] = "no channel is left to compare; check --only and --ignore";
    if (!count && !rules->spares_names)
        fail("%s: %s", test->origin, nothing_left);
    if (!count)
        result_add_failure(result, string_copy(nothing_left));
    if (rules->pad_windows)
        pad_windows(matches, count, test->origin);

    Pairing pairing = {test, reference};
    bool both_exr = test->format == FORMAT_EXR && reference->format == FORMAT_EXR; // PNG is taken as stored
    bool encoded = rules->range == RANGE_AUTO ? is_display_referred(test) || is_display_referred(reference)
                                              : rules->range == RANGE_LDR;
    for (const Match *match = matches; match < matches + count; match++)
        if (match->sides[0] && match->sides[1] &&
            layouts_check(match->sides[0]->part, match->sides[1]->part, both_exr, result))
            add_pair(&pairing, *match, encoded);
    make_groups(&pairing);
    for (int side = 0; side < 2; side++)
        report_absent(matches, count, side, result);
    inventory_free(&inventories[0]);
    inventory_free(&inventories[1]);
    memory_free(matches);
    return pairing;
}

const ChannelPair *pairing_find(const Pairing *pairing, const ChannelPair *like) {
    for (int index = 0; index < pairing->pair_count; index++) {
        const ChannelPair *pair = &pairing->pairs[index];
        if (strcmp(pair_name(pair), pair_name(like)) == 0 &&
            box_equal(pair->test->window, like->test->window))
            return pair;
    }
    return NULL;
}

void pairing_free(Pairing *pairing) {
    for (int index = 0; index < pairing->pair_count; index++)
        for (int side = 0; side < 2; side++)
            memory_free(pairing->pairs[index].names[side].name);
    memory_free(pairing->pairs);
    memory_free(pairing->groups);
    *pairing = (Pairing){0};
}
