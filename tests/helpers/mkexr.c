// Makes small frames for the command-line tests; tests/cli/common.bash gives the usage.
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "exr/exr.h"
#include "kernels/convert.h"
#include "output/output_file.h"

static Box parse_box(const char *text) {
    Box box;
    if (sscanf(text, "%d,%d,%d,%d", &box.x, &box.y, &box.width, &box.height) != 4)
        fail_usage("'%s' is not X,Y,W,H", text);
    return box;
}

static void paint(const Channel *channel, Box box, const char *value) {
    static uint32_t seed = 1;
    bool noise = strcmp(value, "noise") == 0;
    float constant = strtof(value, NULL);
    box = box_intersection(box, channel->window);
    float *row = NEW_ARRAY(float, box.width);
    for (int y = box.y; box.width && y < box.y + box.height; y++) {
        for (int x = 0; x < box.width; x++) {
            seed = seed * 1664525U + 1013904223U;
            row[x] = noise ? (float)(seed >> 8) * 0x1p-24f : constant;
        }
        channel_write_row(channel, box.x, y, box.width, row);
    }
    memory_free(row);
}

static void add_channel(Part *part, char *rest) {
    char *type = strsep(&rest, "="), *name = strsep(&type, ":");
    if (!rest)
        fail_usage("'%s' has no value", name);
    const Channel *channel = part_add_channel(part, name,
                                              !type                       ? PIXEL_FLOAT
                                              : strcmp(type, "half") == 0 ? PIXEL_HALF
                                                                          : PIXEL_UINT);
    paint(channel, channel->window, strsep(&rest, "@"));
    while (rest) {
        Box box = parse_box(strsep(&rest, "="));
        paint(channel, box, rest ? strsep(&rest, "@") : "0");
    }
}

static void add_attribute(Part *part, char *value) {
    const char *name = strsep(&value, "=");
    double number;
    if (value && parse_number(value, &number))
        attributes_set_float(&part->attributes, name, (float)number);
    else
        attributes_set_string(&part->attributes, name, value ? value : "");
}

int main(int argc, char **argv) {
    simd_start();
    Frame *frame = frame_new("mkexr");
    Part *part = frame_add_part(frame, (Box){0}, (Box){0, 0, 64, 64});
    int index = 1;
    for (; index + 1 < argc && argv[index][0] == '-' && strcmp(argv[index], "--part") != 0; index += 2) {
        if (strcmp(argv[index], "--data") == 0)
            part->data_window = parse_box(argv[index + 1]);
        else if (strcmp(argv[index], "--attribute") == 0)
            add_attribute(part, argv[index + 1]);
        else if (sscanf(argv[index + 1], "%dx%d", &part->display_window.width,
                        &part->display_window.height) != 2)
            fail_usage("'%s' is not WxH", argv[index + 1]);
    }
    if (box_is_empty(part->data_window))
        part->data_window = part->display_window;
    for (; index < argc; index++) {
        if (strcmp(argv[index], "--part") != 0 || index + 1 == argc) {
            add_channel(part, argv[index]);
            continue;
        }
        if (part->channel_count)
            part = frame_add_part(frame, part->data_window, part->display_window);
        attributes_set_string(&part->attributes, "name", argv[++index]);
    }

    ExrEncoding encoding = exr_encode(frame, (ExrStorage){COMPRESSION_NONE});
    OutputFile *file = output_file_open("-");
    output_file_write(file, encoding.pieces, encoding.piece_count);
    output_file_commit(file);
    exr_encoding_free(&encoding);
    frame_free(frame);
    return 0;
}
