#include "passes.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "renderers/light_passes.h"

// A blurred colour pass is raised to this where it carries light, so that dividing by it can be undone.
#define LEAST_COLOR 1e-4f

static void read_layer(const Stack *stack, int index, const Layer *layer, const char *name, Plane planes[4]) {
    if (!layer->part)
        fail("%s: no layer %s for --aov; exrprobe lists what it has", stack->frames[index]->origin, name);
    long replaced = 0;
    for (int channel = 0; channel < 4; channel++) {
        if (layer->channels[channel] && layer->channels[channel]->type == PIXEL_UINT)
            fail("%s: %s holds whole numbers, which cannot be blurred; leave it out of --aov",
                 stack->frames[index]->origin, name);
        planes[channel] = defocus_plane_read(layer->channels[channel], stack->window, &replaced);
    }
    if (replaced)
        warning("%s: %ld NaN or infinite values of %s kept out of the blur", stack->frames[index]->origin,
                replaced, name);
}

static void store_layer(const Stack *stack, const Layer *layer, Plane result[4], BlurredLayers *blurred) {
    defocus_write(layer, stack->window, result);
    planes_free(result, 4);
    APPEND(blurred->layers, blurred->count, *layer);
}

static void blur_plain_layer(Stack *stack, const char *name, const Layer *layer, BlurredLayers *blurred) {
    Plane payloads[MOST_FRAMES][4], result[4];
    for (int index = 0; index < stack->count; index++) {
        Layer own = stack_find_layer(stack, index, name);
        read_layer(stack, index, &own, name, payloads[index]);
    }
    stack_blur_payload(stack, payloads, !layer->channels[2], result);
    store_layer(stack, layer, result, blurred);
}

static void multiply(const Plane light[4], const Plane color[4]) {
    for (int channel = 0; channel < 3; channel++) {
#pragma omp parallel for
        for (int y = 0; y < light->height; y++)
            for (int x = 0; x < light->width; x++)
                plane_row(&light[channel], y)[x] *= plane_row(&color[channel], y)[x];
        plane_extend_edges(&light[channel]);
    }
}

static void divide(const Plane light[4], const Plane color[4]) {
#pragma omp parallel for
    for (int y = 0; y < light->height; y++) {
        for (int channel = 0; channel < 3; channel++) {
            float *values = plane_row(&light[channel], y), *divisors = plane_row(&color[channel], y);
            for (int x = 0; x < light->width; x++) {
                if (values[x] != 0) {
                    divisors[x] = max_float(divisors[x], LEAST_COLOR);
                    values[x] /= divisors[x];
                }
            }
        }
    }
}

typedef enum { PASS_COLOR, PASS_DIRECT, PASS_INDIRECT, PASS_COUNT } LobePass;

static const Layer *lobe_pass(const LobePasses *lobe, LobePass pass) {
    return pass == PASS_COLOR ? &lobe->color : pass == PASS_DIRECT ? &lobe->direct : &lobe->indirect;
}

// Cycles divides light by its colour pass, and the blur of a product is not the product of the blurs. So the
// products are blurred, and divided again by the blurred colour: the usual formula still gives the picture.
static void blur_lobe(Stack *stack, const LobePasses lobes[], const char *name, BlurredLayers *blurred) {
    Plane results[PASS_COUNT][4];
    for (LobePass pass = 0; pass < PASS_COUNT; pass++) {
        if (!lobe_pass(lobes, pass)->part)
            continue;
        Plane payloads[MOST_FRAMES][4], color[4];
        for (int index = 0; index < stack->count; index++) {
            read_layer(stack, index, lobe_pass(&lobes[index], pass), name, payloads[index]);
            if (pass != PASS_COLOR) {
                read_layer(stack, index, &lobes[index].color, name, color);
                multiply(payloads[index], color);
                planes_free(color, 4);
            }
        }
        stack_blur_payload(stack, payloads, false, results[pass]);
        if (pass != PASS_COLOR)
            divide(results[pass], results[PASS_COLOR]);
    }
    for (LobePass pass = 0; pass < PASS_COUNT; pass++)
        if (lobe_pass(lobes, pass)->part)
            store_layer(stack, lobe_pass(lobes, pass), results[pass], blurred);
}

static bool blur_if_in_lobe(Stack *stack, const char *name, const Layer *layer, BlurredLayers *blurred) {
    LightPasses passes = light_passes_find(stack->frames[0], stack_roles(stack, 0));
    for (int index = 0; index < LOBE_COUNT * PASS_COUNT; index++) {
        const LobePasses *lobe = &passes.lobes[index / PASS_COUNT];
        if (lobe_pass(lobe, index % PASS_COUNT)->channels[0] != layer->channels[0])
            continue;
        if (!lobe->color.part) {
            WARNING_ONCE("%s: without its colour pass, the blurred %s no longer multiplies up to the picture",
                         stack->frames[0]->origin, name);
            return false;
        }
        LobePasses lobes[MOST_FRAMES] = {*lobe};
        for (int other = 1; other < stack->count; other++)
            lobes[other] =
                light_passes_find(stack->frames[other], stack_roles(stack, other)).lobes[index / PASS_COUNT];
        blur_lobe(stack, lobes, name, blurred);
        return true;
    }
    return false;
}

// CryptoObject01 is one layer of CryptoObject. Returns the length of that name, or 0 for another kind of
// layer.
static size_t cryptomatte_stem(const Stack *stack, const char *name) {
    size_t length = strlen(name);
    if (length < 3 || strspn(name + length - 2, "0123456789") != 2)
        return 0;
    bool listed = strcasestr(name, "crypto");
    const Frame *frame = stack->frames[0];
    for (int number = 0; number < frame->part_count; number++) {
        for (int index = 0; index < frame->parts[number]->attributes.count; index++) {
            const Attribute *item = &frame->parts[number]->attributes.items[index];
            listed |= strncmp(item->name, "cryptomatte/", strlen("cryptomatte/")) == 0 &&
                      item->size >= length - 2 &&
                      strncmp(item->value + item->size - (length - 2), name, length - 2) == 0;
        }
    }
    return listed ? length - 2 : 0;
}

// False when the frame has no such layer.
static bool blur_named(Stack *stack, const char *name, BlurredLayers *blurred) {
    Layer layer = stack_find_layer(stack, 0, name);
    size_t stem = cryptomatte_stem(stack, name);
    char *first_rank = string_format("%s00", name),
         *matte = string_format("%.*s", stem ? (int)stem : (int)strlen(name), name);
    bool is_matte = (stem || cryptomatte_stem(stack, first_rank)) && cryptomatte_blur(stack, matte, blurred);
    memory_free(first_rank);
    memory_free(matte);
    if (!is_matte && layer.part && !was_blurred(blurred, &layer) &&
        !blur_if_in_lobe(stack, name, &layer, blurred))
        blur_plain_layer(stack, name, &layer, blurred);
    return is_matte || layer.part;
}

// A channel's layer is the word before its last, or else its part's name.
static char *layer_name_of(const Part *part, const Channel *channel) {
    const char *end = strrchr(channel->name, '.'), *start = end,
               *part_name = attributes_string(&part->attributes, "name");
    if (!end)
        return part_name ? string_copy(strrchr(part_name, '.') ? strrchr(part_name, '.') + 1 : part_name)
                         : NULL;
    while (start > channel->name && start[-1] != '.')
        start--;
    return string_format("%.*s", (int)(end - start), start);
}

static void blur_all(Stack *stack, BlurredLayers *blurred) {
    const Frame *frame = stack->frames[0];
    for (int number = 0; number < frame->part_count; number++) {
        const Part *part = frame->parts[number];
        for (int index = 0; index < part->channel_count; index++) {
            char *name = layer_name_of(part, part->channels[index]);
            if (name && (channel_is_color(part, part->channels[index]) || cryptomatte_stem(stack, name)))
                blur_named(stack, name, blurred);
            memory_free(name);
        }
    }
}

void passes_blur(Stack *stack, const char *names, BlurredLayers *blurred) {
    char *list = string_copy(names), *rest = list;
    for (char *name; (name = strsep(&rest, ","));) {
        name += strspn(name, " ");
        if (strcasecmp(name, "all") == 0)
            blur_all(stack, blurred);
        else if (*name && !blur_named(stack, name, blurred))
            fail("%s: no layer %s for --aov; exrprobe lists what it has", stack->frames[0]->origin, name);
    }
    memory_free(list);
}
