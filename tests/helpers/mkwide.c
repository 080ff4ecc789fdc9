// mkwide [parts]: for the benchmark, gives the frames on standard input as many channels as a studio's have.
// Their colour is shared among light groups, each with its own stretch of the picture and its own noise.
#include <math.h>

#include "base/memory.h"
#include "exr/exr.h"
#include "job/source.h"
#include "kernels/convert.h"
#include "output/output_file.h"
#include "renderers/layer_names.h"

enum { GROUPS = 12 };

static void share_pixel(float across, uint32_t *seed, float shares[GROUPS]) {
    float total = 0;
    for (int group = 0; group < GROUPS; group++) {
        *seed = *seed * 1664525U + 1013904223U;
        float reach = max_float(1 - fabsf(across - (float)group / (GROUPS - 1)) * 2.5f, 0);
        total += shares[group] = reach * (1 + (float)(*seed >> 8) * 0x1p-24f);
    }
    for (int group = 0; group < GROUPS; group++)
        shares[group] /= total;
}

static void add_light_groups(Frame *frame) {
    Layer color = role_required(frame, &(RoleChoices){0}, ROLE_COLOR);
    Box window = color.part->data_window;
    Channel *groups[GROUPS][3];
    for (int index = 0; index < 3 * GROUPS; index++) {
        char *name = string_format("light%c.%c", 'A' + index / 3, "RGB"[index % 3]);
        groups[index / 3][index % 3] = part_add_channel(color.part, name, PIXEL_HALF);
        memory_free(name);
    }
    float(*shares)[GROUPS] = memory_allocate((size_t)window.width * sizeof *shares);
    float *row = NEW_ARRAY(float, window.width);
    uint32_t seed = (uint32_t)frame->number;
    for (int y = window.y; y < window.y + window.height; y++) {
        for (int x = 0; x < window.width; x++)
            share_pixel((float)x / (float)window.width, &seed, shares[x]);
        for (int index = 0; index < 3 * GROUPS; index++) {
            channel_read_row(color.channels[index % 3], window.x, y, window.width, 0, row);
            for (int x = 0; x < window.width; x++)
                row[x] *= shares[x][index / 3];
            channel_write_row(groups[index / 3][index % 3], window.x, y, window.width, row);
        }
    }
    memory_free(shares);
    memory_free(row);
}

// Channels of no layer stay in the first part.
static void give_each_layer_a_part(Frame *frame) {
    Part *first = frame->parts[0];
    for (int index = first->channel_count - 1; index >= 0; index--) {
        Channel *channel = first->channels[index];
        char *name = layer_name_of(frame, first, channel);
        if (!name)
            continue;
        Part *part = frame_part_named(frame, name);
        part = part ? part : frame_add_part(frame, first->data_window, first->display_window);
        attributes_set_string(&part->attributes, "name", name);
        channel_take_pixels(part_declare_channel(part, channel->name, channel->type), channel);
        part_remove_channel(first, channel);
        memory_free(name);
    }
    attributes_set_string(&first->attributes, "name", "rgba");
}

int main(int argc, char **argv) {
    simd_start();
    Source *source = source_open("-", &(SourceOptions){0});
    OutputFile *file = output_file_open("-");
    for (Frame *frame; (frame = source_next(source, NULL)); frame_free(frame)) {
        add_light_groups(frame);
        if (argc > 1 && strcmp(argv[1], "parts") == 0)
            give_each_layer_a_part(frame);
        ExrEncoding encoding = exr_encode(frame, (ExrStorage){COMPRESSION_NONE});
        output_file_write(file, encoding.pieces, encoding.piece_count);
        exr_encoding_free(&encoding);
    }
    output_file_commit(file);
    source_close(source);
    return 0;
}
