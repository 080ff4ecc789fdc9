// From one line of a deep part to its chunk; deep_decode.c describes that.
#include "base/memory.h"
#include "exr/chunks.h"
#include "kernels/byte_planes.h"

// Splits one of the pieces that make up `total` bytes into the packer.
static void add_split(Packer *packer, const void *bytes, size_t size, size_t done, size_t total) {
    uint8_t *raw = (uint8_t *)(packer->raw = memory_resize(packer->raw, total));
    SIMD(bytes_split)(bytes, raw + done / 2, raw + (total + done) / 2, size / 2);
}

static size_t pack_samples(const Part *part, const uint32_t *starts, size_t total, Packer *packer) {
    size_t done = 0;
    for (int index = 0; index < part->channel_count; index++) {
        const Channel *channel = part->channels[index];
        size_t size = (starts[part->deep.window.width] - starts[0]) * pixel_size(channel->type);
        add_split(packer, channel_sample(channel, starts[0]), size, done, total);
        done += size;
    }
    return exr_pack_zip(packer, total);
}

DeepLine exr_pack_deep_line(const Part *part, int y, bool zip, Packer *packer) {
    int width = part->deep.window.width;
    const uint32_t *starts = deep_row_starts(&part->deep, y);
    size_t table_size = 4 * (size_t)width, raw_size = (starts[width] - starts[0]) * part_pixel_size(part),
           size = 0;
    char *bytes = memory_allocate(EXR_DEEP_SIZES + table_size);
    uint32_t *table = (uint32_t *)(bytes + EXR_DEEP_SIZES);
    for (int x = 0; x < width; x++)
        table[x] = starts[x + 1] - starts[0];
    if (zip) {
        add_split(packer, table, table_size, 0, table_size);
        size_t packed_size = exr_pack_zip(packer, table_size);
        if (packed_size)
            memcpy(table, packer->packed, table_size = packed_size);
        size = raw_size ? pack_samples(part, starts, raw_size, packer) : 0;
    }
    if (size) {
        bytes = memory_resize(bytes, EXR_DEEP_SIZES + table_size + size);
        memcpy(bytes + EXR_DEEP_SIZES + table_size, packer->packed, size);
    }
    memcpy(bytes, (uint64_t[]){table_size, size ? size : raw_size, raw_size}, EXR_DEEP_SIZES);
    return (DeepLine){bytes, EXR_DEEP_SIZES + table_size + size, !size};
}
