#include "channels/selection.h"

#include <string.h>

#include "base/memory.h"
#include "channels/matching.h"
#include "deep/samples.h"
#include "renderers/cryptomatte_layers.h"
#include "renderers/layer_names.h"
#include "renderers/roles/candidates.h"
#include "renderers/roles/named.h"
#include "renderers/roles/search.h"

static Names patterns_of(const char *list) {
    Names patterns = names_split(list);
    for (int index = 0; index < patterns.count; index++)
        for (char *end = strchr(patterns.items[index], '\0'); end[-1] == ' '; end--)
            end[-1] = '\0';
    return patterns;
}

// A layer that is called depth comes before the role. Returns the first pattern that matches nothing, or
// NULL.
static char *add_matches(const char *list, const RoleChoices *roles, const Frame *frame, ChannelSet *set) {
    Names patterns = patterns_of(list);
    char *unmatched = NULL;
    for (int index = 0; index < patterns.count; index++) {
        const char *pattern = patterns.items[index];
        Role role = matching_role(pattern);
        bool found = matching_add_named(frame, pattern, set) ||
                     (role < ROLE_COUNT && matching_add_role(frame, roles, role, set));
        if (!found && !unmatched)
            unmatched = string_copy(pattern);
    }
    names_free(&patterns);
    return unmatched;
}

static void subtract(ChannelSet *set, const ChannelSet *others) {
    int count = 0;
    for (int index = 0; index < set->count; index++)
        if (!channel_set_has(others, set->items[index]))
            set->items[count++] = set->items[index];
    set->count = count;
}

// Samples mean nothing without their depth and alpha.
static void complete_deep_part(const Frame *frame, const Part *part, const ChannelSet *dropped,
                               ChannelSet *kept) {
    static const char *const names[] = {"Z", "ZBack", "A", "AR", "AG", "AB"};
    for (int index = 0; index < part->channel_count; index++) {
        const Channel *channel = part->channels[index];
        if (channel_set_has(kept, channel))
            channel_set_add(kept, deep_alpha_of(part, channel));
    }
    for (int index = 0; index < COUNT_OF(names) && channel_set_count_in(kept, part); index++) {
        const Channel *channel = part_find_channel(part, names[index]);
        if (channel_set_has(dropped, channel))
            fail("%s: a deep frame cannot do without %s; leave it out of --drop", frame->origin,
                 names[index]);
        channel_set_add(kept, channel);
    }
}

static ChannelSet choose(Selection selection, const RoleChoices *roles, unsigned made, const Frame *frame) {
    ChannelSet kept = {0}, dropped = {0};
    if (!selection.keep)
        channel_set_add_frame(&kept, frame);
    char *unmatched = add_matches(selection.keep, roles, frame, &kept);
    if (unmatched)
        fail(
            "%s: --keep: \"%s\" matches nothing among %s; give a layer, a channel, a glob, or a role such as color",
            frame->origin, unmatched, channel_list(frame));
    candidates_add(frame, made, NULL, &kept);
    unmatched = add_matches(selection.drop, roles, frame, &dropped);
    if (unmatched)
        WARNING_ONCE("%s: --drop: \"%s\" matches nothing; exrprobe lists the channels", frame->origin,
                     unmatched);
    memory_free(unmatched);
    subtract(&kept, &dropped);
    for (int number = 0; number < frame->part_count; number++)
        if (frame->parts[number]->deep.starts)
            complete_deep_part(frame, frame->parts[number], &dropped, &kept);
    channel_set_free(&dropped);
    if (!kept.count)
        fail("%s: --drop leaves no channel to write; drop fewer", frame->origin);
    return kept;
}

// The first part's header also speaks for the frame: its history, camera and renderer.
static void hand_on_header(const Part *first, Part *heir) {
    static const char *const own[] = {"name",
                                      "view",
                                      "multiView",
                                      "colorInteropID",
                                      "oiio:ColorSpace",
                                      "deepImageState",
                                      "dwaCompressionLevel",
                                      OWNER_ATTRIBUTE};
    for (const Attribute *item = first->attributes.items;
         item < first->attributes.items + first->attributes.count; item++) {
        bool is_own = attributes_find(&heir->attributes, item->name);
        for (int index = 0; index < COUNT_OF(own); index++)
            is_own |= strcmp(item->name, own[index]) == 0;
        if (!is_own)
            attributes_append(&heir->attributes, item->name, item->type, item->value, item->size);
    }
}

// The keys, such as "cryptomatte/f834d0a/", of the Cryptomattes that have channels in the frame.
static Names cryptomatte_keys(const Frame *frame) {
    Names keys = {0};
    for (int number = 0; number < frame->part_count; number++) {
        const Attributes *header = &frame->parts[number]->attributes;
        for (const Attribute *item = header->items; item < header->items + header->count; item++) {
            const char *slash = strrchr(item->name, '/');
            if (strncmp(item->name, "cryptomatte/", strlen("cryptomatte/")) != 0 ||
                strcmp(slash, "/name") != 0)
                continue;
            ChannelSet channels = {0};
            if (matching_add_named(frame, item->value, &channels))
                names_add(&keys, string_format("%.*s", (int)(slash + 1 - item->name), item->name));
            channel_set_free(&channels);
        }
    }
    return keys;
}

// A compositor would offer a Cryptomatte that the header lists, though its layers are gone.
static void forget_cryptomattes(Frame *frame, const Names *before) {
    Names after = cryptomatte_keys(frame);
    for (int key = 0; key < before->count; key++) {
        bool stays = false;
        for (int index = 0; index < after.count; index++)
            stays |= strcmp(before->items[key], after.items[index]) == 0;
        for (int number = 0; number < frame->part_count && !stays; number++) {
            Attributes *header = &frame->parts[number]->attributes;
            for (int index = header->count - 1; index >= 0; index--)
                if (strncmp(header->items[index].name, before->items[key], strlen(before->items[key])) == 0)
                    attributes_remove(header, header->items[index].name);
        }
    }
    names_free(&after);
}

// Tools work on every view that a header lists.
static void forget_views(const Frame *frame, Attributes *header) {
    if (!attributes_find(header, "multiView"))
        return;
    char *views[MOST_VIEWS];
    Buffer list = {0};
    bool any_gone = false;
    for (int view = 0, count = frame_views(frame, views); view < count && views[view];
         memory_free(views[view++])) {
        ChannelSet channels = {0};
        bool stays = matching_add_view(frame, views[view], &channels);
        uint32_t length = (uint32_t)strlen(views[view]);
        if (stays) {
            buffer_append(&list, &length, sizeof length);
            buffer_append(&list, views[view], length);
        }
        any_gone |= !stays;
        channel_set_free(&channels);
    }
    if (any_gone && !list.size)
        attributes_remove(header, "multiView");
    else if (any_gone)
        attributes_set(header, "multiView", "stringvector", list.bytes, list.size);
    memory_free(list.bytes);
}

void selection_apply(Selection selection, const RoleChoices *roles, unsigned made, Frame *frame) {
    if (!selection_is_given(selection))
        return;
    ChannelSet kept = choose(selection, roles, made, frame);
    Names cryptomattes = cryptomatte_keys(frame);
    for (int number = frame->part_count - 1; number >= 0; number--) {
        Part *part = frame->parts[number];
        for (int index = part->channel_count - 1; index >= 0; index--)
            if (!channel_set_has(&kept, part->channels[index]))
                part_remove_channel(part, part->channels[index]);
        if (part->channel_count)
            continue;
        if (number == 0)
            hand_on_header(part, frame->parts[1]);
        frame_remove_part(frame, part);
    }
    for (int number = 0; number < frame->part_count; number++)
        forget_views(frame, &frame->parts[number]->attributes);
    forget_cryptomattes(frame, &cryptomattes);
    names_free(&cryptomattes);
    channel_set_free(&kept);
}

void selection_add_candidates(Selection selection, const Frame *frame, ChannelSet *set) {
    Names keep = patterns_of(selection.keep), drop = patterns_of(selection.drop);
    ChannelSet kept = {0}, dropped = {0};
    if (!selection.keep)
        channel_set_add_frame(&kept, frame);
    for (int index = 0; index < keep.count; index++) {
        matching_add_named(frame, keep.items[index], &kept);
        if (matching_role(keep.items[index]) < ROLE_COUNT)
            candidates_add(frame, ROLE_BIT(matching_role(keep.items[index])), NULL, &kept);
    }
    for (int index = 0; index < drop.count; index++)
        matching_add_named(frame, drop.items[index], &dropped);
    subtract(&kept, &dropped);
    channel_set_add_set(set, &kept);
    channel_set_free(&kept);
    channel_set_free(&dropped);
    names_free(&keep);
    names_free(&drop);
}
