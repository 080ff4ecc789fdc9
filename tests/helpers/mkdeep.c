// mkdeep FILE...: writes a deep frame to standard output. Each file gives one sample, in that order, to every
// pixel in which its A is not 0. All need the first one's channels and windows.
#include "base/memory.h"
#include "exr/exr.h"
#include "job/source.h"
#include "kernels/convert.h"
#include "output/output_file.h"

static bool covers(const Part *layer, int x, int y) {
    float alpha;
    channel_read_row(part_find_channel(layer, "A"), x, y, 1, 0, &alpha);
    return alpha != 0;
}

static void copy_sample(const Part *layer, int x, int y, const Part *deep, uint32_t sample) {
    for (int index = 0; index < deep->channel_count; index++) {
        const Channel *to = deep->channels[index], *from = part_find_channel(layer, to->name);
        size_t size = pixel_size(to->type);
        memcpy(channel_sample(to, sample), channel_row(from, y) + (size_t)(x - from->window.x) * size, size);
    }
}

int main(int argc, char **argv) {
    simd_start();
    if (argc < 2)
        fail_usage("name the layers");
    Frame **layers = NEW_ARRAY(Frame *, argc);
    Error error;
    for (int index = 1; index < argc; index++)
        if (!(layers[index] = frame_load(argv[index], &error)))
            fail("%s", error.message);
    Part *part = layers[1]->parts[0];
    Box window = part->data_window;
    uint32_t *starts = part_make_deep(part);
    for (int pass = 0; pass < 2; pass++) {
        uint32_t count = 0;
        for (int pixel = 0; pixel < window.width * window.height; starts[++pixel] = count) {
            int x = window.x + pixel % window.width, y = window.y + pixel / window.width;
            for (int index = 1; index < argc; index++) {
                if (pass && covers(layers[index]->parts[0], x, y))
                    copy_sample(layers[index]->parts[0], x, y, part, count);
                count += covers(layers[index]->parts[0], x, y);
            }
        }
        for (int index = 0; !pass && index < part->channel_count; index++)
            channel_allocate_samples(part->channels[index], &part->deep);
    }
    ExrEncoding encoding = exr_encode(layers[1], (ExrStorage){COMPRESSION_NONE});
    OutputFile *file = output_file_open("-");
    output_file_write(file, encoding.pieces, encoding.piece_count);
    output_file_commit(file);
    exr_encoding_free(&encoding);
    for (int index = 1; index < argc; index++)
        frame_free(layers[index]);
    memory_free((void *)layers);
    return 0;
}
