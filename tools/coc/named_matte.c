#include "named_matte.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "exr/libraries.h"
#include "kernels/convert.h"
#include "renderers/cryptomatte_layers.h"
#include "renderers/layer_names.h"

typedef struct {
    const char *name;
    uint32_t id;
    bool seen;
} Wanted;

// An id is stored as a float, so its exponent is kept from the values that mean zero, infinity and NaN.
static uint32_t id_of(const char *name) {
    uint32_t hash = openexr_murmur_hash(name), exponent = hash >> 23 & 255;
    return exponent == 0 || exponent == 255 ? hash ^ 1U << 23 : hash;
}

// A manifest gives each id as a string of eight hexadecimal digits.
static void check_listed(const Frame *frame, const Wanted *wanted) {
    char digits[16];
    snprintf(digits, sizeof digits, "\"%08x\"", wanted->id);
    bool has_manifest = false;
    for (int number = 0; number < frame->part_count; number++) {
        const Attributes *attributes = &frame->parts[number]->attributes;
        for (const Attribute *item = attributes->items; item < attributes->items + attributes->count;
             item++) {
            if (!is_cryptomatte_manifest(item))
                continue;
            if (strcasestr(item->value, digits))
                return;
            has_manifest = true;
        }
    }
    if (has_manifest)
        fail(
            "%s: --matte \"%s\" is neither a channel nor a name in the Cryptomatte; exrprobe --attributes lists both",
            frame->origin, wanted->name);
    WARNING_ONCE("%s: --matte \"%s\" is no channel, and nothing in the Cryptomatte has that name",
                 frame->origin, wanted->name);
}

static void add_rank(Channel *const rank[2], Wanted *wanted, int count, const Plane *coverage, Box window) {
    Plane ids = channel_to_plane(rank[0], window, 0), shares = channel_to_plane(rank[1], window, 0);
    for (Wanted *one = wanted; one < wanted + count; one++) {
        float id, total = 0;
        memcpy(&id, &one->id, sizeof id);
#pragma omp parallel for reduction(+ : total)
        for (int y = 0; y < window.height; y++) {
#pragma omp simd reduction(+ : total)
            for (int x = 0; x < window.width; x++) {
                float share = plane_row(&ids, y)[x] == id ? plane_row(&shares, y)[x] : 0;
                plane_row(coverage, y)[x] = min_float(plane_row(coverage, y)[x] + share, 1);
                total += share;
            }
        }
        one->seen |= total > 0;
    }
    plane_free(&ids);
    plane_free(&shares);
}

// Raises the matte to this Cryptomatte's coverage: an object and its material may have the same name.
static void add_cryptomatte(const Layer *layers, int layer_count, Wanted *wanted, int count,
                            const Channel *matte) {
    Box window = matte->window;
    Plane coverage = plane_filled(window.width, window.height, 0, 0),
          before = channel_to_plane(matte, window, 0);
    for (int rank = 0; rank < 2 * layer_count; rank++)
        add_rank(layers[rank / 2].channels + rank % 2 * 2, wanted, count, &coverage, window);
    for (int y = 0; y < window.height; y++)
        for (int x = 0; x < window.width; x++)
            plane_row(&coverage, y)[x] = max_float(plane_row(&coverage, y)[x], plane_row(&before, y)[x]);
    channel_from_plane(matte, &coverage, window);
    plane_free(&coverage);
    plane_free(&before);
}

static Frame *empty_matte(const Part *like) {
    Frame *frame = frame_new("matte");
    Channel *matte = part_add_channel(frame_add_part(frame, like->data_window, like->display_window), "matte",
                                      PIXEL_FLOAT);
    memset(matte->pixels, 0, matte->row_bytes * (size_t)matte->window.height);
    return frame;
}

Frame *named_matte_new(const Frame *frame, const RoleChoices *roles, const char *names) {
    Names asked = names_split(names), present = layer_names(frame);
    Wanted *wanted = NEW_ARRAY(Wanted, asked.count);
    for (int index = 0; index < asked.count; index++)
        wanted[index] = (Wanted){asked.items[index], id_of(asked.items[index])};
    Frame *matte = NULL;
    for (int index = 0; index < present.count; index++) {
        char *name = present.items[index];
        int length = cryptomatte_name_length(frame, name);
        if (!length || strcmp(name + length, "00") != 0)
            continue;
        name[length] = 0;
        Layer layers[CRYPTOMATTE_MOST_LAYERS];
        int layer_count = cryptomatte_layers(frame, roles, name, layers);
        if (layer_count && !matte)
            matte = empty_matte(layers[0].part);
        if (layer_count)
            add_cryptomatte(layers, layer_count, wanted, asked.count, matte->parts[0]->channels[0]);
    }
    for (int index = 0; matte && index < asked.count; index++)
        if (!wanted[index].seen)
            check_listed(frame, &wanted[index]);
    memory_free(wanted);
    names_free(&asked);
    names_free(&present);
    return matte;
}
