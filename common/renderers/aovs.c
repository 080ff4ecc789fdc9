#include "renderers/aovs.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "renderers/cryptomatte_layers.h"
#include "renderers/layer_names.h"
#include "renderers/light_passes.h"
#include "renderers/light_sums.h"
#include "renderers/roles/index.h"

typedef struct {
    const Frame *frame;
    const RoleChoices *roles;
    Layer color;
    LightPasses cycles;
    AovList chosen;
    AovList unproven; // layers that `all` takes only if they turn out to be light
} Chooser;

Layer layer_optional(const Frame *frame, const RoleChoices *roles, const char *name) {
    Layer layer;
    Error error;
    if (!layer_find(frame, roles, name, &layer, &error))
        fail("%s: %s", frame->origin, error.message);
    return layer;
}

static bool holds_whole_numbers(const Layer *layer) {
    for (int index = 0; index < 4; index++)
        if (layer->channels[index] && layer->channels[index]->type == PIXEL_UINT)
            return true;
    return false;
}

Layer aov_required(const Frame *frame, const RoleChoices *roles, const char *name) {
    Layer layer = layer_optional(frame, roles, name);
    if (!layer.part)
        fail("%s: no layer %s for --aov; exrprobe lists what it has", frame->origin, name);
    if (holds_whole_numbers(&layer))
        fail("%s: %s holds whole numbers, which cannot be filtered; leave it out of --aov", frame->origin,
             name);
    return layer;
}

static bool layer_holds(const Layer *layer, const Channel *channel) {
    for (int index = 0; channel && index < 4; index++)
        if (layer->channels[index] == channel)
            return true;
    return false;
}

static bool list_holds(const AovList *aovs, const Channel *channel) {
    for (int index = 0; aovs && index < aovs->count; index++)
        if (layer_holds(&aovs->items[index].layer, channel))
            return true;
    return false;
}

static bool is_taken(const Chooser *chooser, const Layer *layer) {
    return layer_holds(&chooser->color, layer->channels[0]) ||
           list_holds(&chooser->chosen, layer->channels[0]);
}

static bool take_cryptomatte(Chooser *chooser, const char *name) {
    char *first = string_format("%s00", name);
    int length = cryptomatte_name_length(chooser->frame, name);
    length = length ? length : cryptomatte_name_length(chooser->frame, first);
    memory_free(first);
    char *stem = string_format("%.*s", length, name);
    Layer layers[CRYPTOMATTE_MOST_LAYERS];
    bool found = length && cryptomatte_layers(chooser->frame, chooser->roles, stem, layers);
    if (found && !is_taken(chooser, &layers[0]))
        APPEND(chooser->chosen.items, chooser->chosen.count,
               (Aov){string_copy(stem), AOV_CRYPTOMATTE, layers[0]});
    memory_free(stem);
    return found;
}

static bool take_lobe(Chooser *chooser, const char *name, const Layer *layer) {
    for (const LobePasses *lobe = chooser->cycles.lobes; lobe < chooser->cycles.lobes + LOBE_COUNT; lobe++) {
        const Layer *passes[] = {&lobe->color, &lobe->direct, &lobe->indirect};
        if (!layer_holds(passes[0], layer->channels[0]) && !layer_holds(passes[1], layer->channels[0]) &&
            !layer_holds(passes[2], layer->channels[0]))
            continue;
        if (!lobe->color.part) {
            WARNING_ONCE(
                "%s: without its colour pass, the filtered %s no longer multiplies up to the picture",
                chooser->frame->origin, name);
            return false;
        }
        for (int pass = 0, color = chooser->chosen.count; pass < COUNT_OF(passes); pass++)
            if (passes[pass]->part)
                APPEND(chooser->chosen.items, chooser->chosen.count,
                       (Aov){layer_name_of(chooser->frame, passes[pass]->part, passes[pass]->channels[0]),
                             pass ? AOV_LOBE_LIGHT : AOV_LOBE_COLOR, *passes[pass], color,
                             pass ? AOV_SET_CYCLES : AOV_SET_NONE});
        return true;
    }
    return false;
}

static void take_named(Chooser *chooser, const char *name) {
    if (take_cryptomatte(chooser, name))
        return;
    Aov aov = {.kind = AOV_OTHER, .layer = aov_required(chooser->frame, chooser->roles, name)};
    const Channel *first = aov.layer.channels[0];
    if (is_taken(chooser, &aov.layer) || take_lobe(chooser, name, &aov.layer))
        return;
    if (channel_is_color(aov.layer.part, first)) {
        bool has_lobes = false;
        for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
            has_lobes |= chooser->cycles.lobes[lobe].color.part != NULL;
        bool joins_lobes = layer_holds(&chooser->cycles.emission, first) ||
                           layer_holds(&chooser->cycles.environment, first) || strcasestr(name, "volume");
        aov.kind = AOV_LIGHT;
        aov.set = has_lobes && joins_lobes ? AOV_SET_CYCLES : AOV_SET_REST;
    }
    aov.name = string_copy(name);
    APPEND(chooser->chosen.items, chooser->chosen.count, aov);
}

static bool could_be_light(const Aov *aov) {
    const Channel *red = aov->layer.channels[0];
    const char *component = strrchr(red->name, '.') ? strrchr(red->name, '.') + 1 : red->name;
    return aov->layer.channels[2] && !holds_whole_numbers(&aov->layer) && strchr("Rr", *component) &&
           (aov->set == AOV_SET_REST || (aov->kind == AOV_OTHER && !pass_named(aov->name)));
}

static void take_all(Chooser *chooser) {
    Names names = layer_names(chooser->frame);
    for (int index = 0; index < names.count; index++) {
        Aov aov = {names.items[index], AOV_OTHER};
        if (!layer_find(chooser->frame, chooser->roles, aov.name, &aov.layer, &(Error){0}) || !aov.layer.part)
            continue;
        if (cryptomatte_name_length(chooser->frame, aov.name)) {
            take_cryptomatte(chooser, aov.name);
        } else if (channel_is_color(aov.layer.part, aov.layer.channels[0])) {
            take_named(chooser, aov.name);
        } else if (could_be_light(&aov) && !strcasestr(aov.name, "crypto")) {
            aov.name = string_copy(aov.name);
            APPEND(chooser->unproven.items, chooser->unproven.count, aov);
        }
    }
    names_free(&names);
}

static void find_sets(Chooser *chooser) {
    AovList *chosen = &chooser->chosen;
    int named = chosen->count, count = 0, kept = 0;
    for (int index = 0; index < chooser->unproven.count; index++) {
        Aov aov = chooser->unproven.items[index];
        if (is_taken(chooser, &aov.layer))
            memory_free(aov.name);
        else
            APPEND(chosen->items, chosen->count, aov);
    }
    Layer *layers = NEW_ARRAY(Layer, chosen->count);
    int *sums = NEW_ARRAY(int, chosen->count);
    for (int index = 0; index < chosen->count; index++)
        if (could_be_light(&chosen->items[index]))
            layers[count++] = chosen->items[index].layer;
    if (count && chooser->color.part)
        light_sums_find(&chooser->color, layers, count, sums);
    for (int index = 0, tried = 0; index < chosen->count; index++) {
        Aov aov = chosen->items[index];
        int sum = could_be_light(&aov) ? sums[tried++] : 0;
        if (sum) {
            aov.kind = AOV_LIGHT;
            aov.set = AOV_SET_FIRST_FOUND + sum - 1;
        }
        if (sum && index >= named)
            verbose("%s: %s is light: it is one of layers that sum to the colour", chooser->frame->origin,
                    aov.name);
        if (sum || index < named)
            chosen->items[kept++] = aov;
        else
            memory_free(aov.name);
    }
    chosen->count = kept;
    memory_free(layers);
    memory_free(sums);
}

AovList aovs_choose(const Frame *frame, const RoleChoices *roles, const char *const *requests, int count) {
    if (!count)
        return (AovList){0};
    Chooser chooser = {frame, roles, .cycles = light_passes_find(frame, roles)};
    role_find(frame, roles, ROLE_COLOR, &chooser.color, &(Error){0});
    for (int index = 0; index < count; index++) {
        Names names = names_split(requests[index]);
        for (int name = 0; name < names.count; name++)
            if (strcasecmp(names.items[name], "all") == 0)
                take_all(&chooser);
            else
                take_named(&chooser, names.items[name]);
        names_free(&names);
    }
    find_sets(&chooser);
    memory_free(chooser.unproven.items);
    return chooser.chosen;
}

void aovs_free(AovList *aovs) {
    for (int index = 0; index < aovs->count; index++)
        memory_free(aovs->items[index].name);
    memory_free(aovs->items);
    *aovs = (AovList){0};
}

// Whether some view has the channel in its colour, or in a layer with the name of a chosen one.
static bool some_view_filters(const Frame *frame, const RoleChoices *roles, const AovList *chosen,
                              const Part *part, const Channel *channel) {
    char *views[MOST_VIEWS], *name = layer_name_of(frame, part, channel);
    int view_count = frame_views(frame, views);
    bool filtered = false;
    for (int index = 0; index < view_count; index++) {
        RoleChoices viewed = roles_in_view(roles, views[index]);
        Layer color;
        filtered |=
            role_find(frame, &viewed, ROLE_COLOR, &color, &(Error){0}) && layer_holds(&color, channel);
        memory_free(views[index]);
    }
    for (int index = 0; view_count > 1 && name && chosen && index < chosen->count; index++)
        filtered |= strcasecmp(chosen->items[index].name, name) == 0;
    memory_free(name);
    return filtered;
}

const Channel *aov_left_out(const Frame *frame, const RoleChoices *roles, const AovList *chosen) {
    for (int number = 0; number < frame->part_count; number++) {
        const Part *part = frame->parts[number];
        for (int index = 0; index < part->channel_count; index++) {
            const Channel *channel = part->channels[index];
            if (!list_holds(chosen, channel) && channel_is_color(part, channel) &&
                !some_view_filters(frame, roles, chosen, part, channel))
                return channel;
        }
    }
    return NULL;
}
