#include "deep/samples.h"

#include <string.h>

#include "base/memory.h"
#include "kernels/convert.h"

#define FARTHEST 1e30f // stands in for infinite depths and NaN, so that thicknesses are finite

static const Channel *find_in_layer(const Part *part, const char *name, int layer_length,
                                    const char *component) {
    char *full = string_format("%.*s%s", layer_length, name, component);
    const Channel *channel = part_find_channel(part, full);
    memory_free(full);
    return channel && channel->type != PIXEL_UINT ? channel : NULL;
}

const Channel *deep_alpha_of(const Part *part, const Channel *channel) {
    const char *name = channel->name, *dot = strrchr(name, '.'), *base = dot ? dot + 1 : name;
    const char *last = base + (base[0] == 'A' && base[1]);
    char own[3] = {'A', *last && strchr("RGB", *last) && !last[1] ? *last : 0};
    for (int length = (int)(base - name); length >= 0; length--) {
        if (length && name[length - 1] != '.')
            continue;
        const Channel *alpha = find_in_layer(part, name, length, own);
        if (alpha || (alpha = find_in_layer(part, name, length, "A")))
            return alpha;
    }
    return find_in_layer(part, name, 0, "AG");
}

char *deep_back_name(const Channel *channel) {
    return string_format("%sBack", channel->name);
}

DeepChannels deep_channels(const Part *part, Channel *const values[4]) {
    return (DeepChannels){part, part_find_channel(part, "Z"), part_find_channel(part, "ZBack"),
                          .alpha = deep_alpha_of(part, values[0]),
                          .values = {values[0], values[1], values[2], values[3]}};
}

enum { PIECE = 256 };

static const float *read_piece(const Channel *channel, uint32_t first, int count, const float *absent,
                               float *room) {
    if (!channel)
        return absent;
    SIMD(floats_from_stored)(channel_sample(channel, first), channel->type, room, count);
    return room;
}

static void read_samples(const DeepChannels *channels, uint32_t first, int count, DeepSample *samples) {
    static const float zeros[PIECE], ones[PIECE] = {[0 ... PIECE - 1] = 1};
    float room[9][PIECE];
    const float *front = read_piece(channels->front, first, count, zeros, room[0]),
                *back = read_piece(channels->front ? channels->back : NULL, first, count, front, room[1]),
                *radius = read_piece(channels->radius, first, count, zeros, room[2]),
                *back_radius = read_piece(channels->back_radius, first, count, radius, room[3]),
                *alpha = read_piece(channels->alpha, first, count, ones, room[4]), *values[4];
    for (int slot = 0; slot < 4; slot++)
        values[slot] = read_piece(channels->values[slot], first, count, zeros, room[5 + slot]);
    for (int index = 0; index < count; index++) {
        float near = max_float(min_float(front[index], FARTHEST), -FARTHEST);
        samples[index] =
            (DeepSample){near,
                         min_float(max_float(back[index], near), FARTHEST),
                         radius[index],
                         back_radius[index],
                         clamp_float(alpha[index], 0, 1),
                         first + (uint32_t)index,
                         {values[0][index], values[1][index], values[2][index], values[3][index]}};
    }
}

void deep_row_read(DeepRow *row, const DeepChannels *channels, int y) {
    const DeepIndex *index = &channels->part->deep;
    row->left = index->window.x;
    row->width = index->window.width;
    row->starts =
        y >= index->window.y && y < index->window.y + index->window.height ? deep_row_starts(index, y) : NULL;
    if (!row->starts)
        return;
    int count = (int)(row->starts[row->width] - row->starts[0]);
    row->samples = memory_resize(row->samples, sizeof(DeepSample) * (size_t)count);
    for (int done = 0; done < count; done += PIECE)
        read_samples(channels, row->starts[0] + (uint32_t)done, min_int(PIECE, count - done),
                     row->samples + done);
    for (int x = 0; !channels->front && x < row->width; x++) {
        DeepPixel pixel = deep_row_pixel(row, row->left + x);
        for (int place = 0; place < pixel.count; place++)
            pixel.samples[place].front = pixel.samples[place].back = (float)place;
    }
}

void deep_row_free(DeepRow *row) {
    memory_free(row->samples);
    *row = (DeepRow){0};
}
