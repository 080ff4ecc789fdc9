#include "remap.h"

#include <string.h>

#include "base/memory.h"
#include "kernels/convert.h"
#include "renderers/roles.h"
#include "shading/prefilter.h"

// Across an output pixel. A source with any more adds time, and no sharpness that shows.
#define TEXELS_PER_PIXEL 3

static void reshape(Channel *channel, EnvironmentShape shape) {
    channel->window = (Box){0, 0, shape.width, shape.height};
    channel_allocate(channel);
}

static void write_texels(const Environment *map, Channel *const channels[4], int count) {
    enum { PIECE = 256 };
#pragma omp parallel for
    for (int y = 0; y < map->shape.height; y++)
        for (int left = 0; left < map->shape.width; left += PIECE) {
            int width = min_int(PIECE, map->shape.width - left);
            const Texel *texels = environment_row(map, y) + left;
            for (int index = 0; index < count; index++) {
                float values[PIECE];
                for (int x = 0; x < width; x++)
                    values[x] = texels[x][index];
                channel_write_row(channels[index], left, y, width, values);
            }
        }
}

static void remap_light(const StoredEnvironment *stored, Channel *const *channels, int count,
                        EnvironmentShape shape, float roughness) {
    Channel *group[4] = {0};
    memcpy(group, channels, (size_t)count * sizeof(Channel *));
    Environment source = environment_read(stored, group, shape_pitch(shape) / TEXELS_PER_PIXEL);
    Environment target = environment_prefilter(&source, roughness, shape);
    environment_free(&source);
    for (int index = 0; index < count; index++)
        reshape(group[index], shape);
    write_texels(&target, group, count);
    environment_free(&target);
}

static void remap_data(const StoredEnvironment *stored, Channel *channel, EnvironmentShape shape) {
    Channel source = *channel;
    channel->storage = NULL;
    reshape(channel, shape);
    size_t size = pixel_size(channel->type);
    int face_height = shape_face_height(shape);
#pragma omp parallel for
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++) {
            MapPosition own = {(float)x, (float)(y % face_height)};
            MapPosition at =
                environment_position(stored->shape, environment_direction(shape, y / face_height, own));
            Box row = environment_stored_row(stored, (int)lroundf(at.y));
            Box pixel = {row.x + (int)lroundf(at.x), row.y, 1, 1};
            char *to = channel_row(channel, y) + (size_t)x * size;
            if (box_contains(source.window, pixel))
                memcpy(to, channel_row(&source, pixel.y) + (size_t)(pixel.x - source.window.x) * size, size);
            else
                memset(to, 0, size);
        }
    memory_free(source.storage);
}

static bool is_among(const Channel *channel, Channel *const *list, int count) {
    for (int index = 0; index < count; index++)
        if (list[index] == channel)
            return true;
    return false;
}

int remap_part(Part *part, const StoredEnvironment *stored, Channel *const color[4], EnvironmentShape shape,
               float roughness) {
    Channel **light = NEW_ARRAY(Channel *, part->channel_count);
    int count = 0;
    for (int index = 0; index < 4; index++)
        if (color[index] && !is_among(color[index], light, count))
            light[count++] = color[index];
    for (int index = 0; index < part->channel_count; index++) {
        Channel *channel = part->channels[index];
        if (is_among(channel, color, 4))
            continue;
        if (channel_is_color(part, channel))
            light[count++] = channel;
        else
            remap_data(stored, channel, shape);
    }
    for (int first = 0; first < count; first += 4)
        remap_light(stored, light + first, min_int(4, count - first), shape, roughness);
    memory_free(light);

    part->data_window = part->display_window = (Box){0, 0, shape.width, shape.height};
    attributes_set_float(&part->attributes, "pixelAspectRatio", 1);
    attributes_remove(&part->attributes, "preview");
    environment_mark(part, shape.layout);
    return count;
}
