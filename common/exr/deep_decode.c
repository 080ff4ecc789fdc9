// From the chunks of a deep part to its samples. After its coordinates, a chunk has three sizes: of its
// packed table of counts, of its packed samples, and of those unpacked. The table runs up along each row, and
// the samples come row by row, and in each row channel by channel.
#include <libdeflate.h>

#include "base/memory.h"
#include "deep/flatten.h"
#include "exr/chunks.h"
#include "kernels/byte_planes.h"

enum { BEST_RATIO = 1100 }; // deflate shrinks nothing by more than 1032 times

typedef struct {
    Box box;
    const char *table, *data;
    uint64_t table_size, data_size, raw_size;
} DeepChunk;

typedef struct {
    const PartReader *reader;
    struct libdeflate_decompressor *inflater;
    uint8_t *split;
    char *raw;
} Unpacker;

typedef enum { CHUNK_GOOD, CHUNK_TOO_DEEP, CHUNK_DAMAGED } Verdict;

static bool find_deep_chunk(const PartReader *reader, int64_t index, DeepChunk *chunk) {
    const char *sizes = exr_find_chunk(reader, index, &chunk->box);
    if (!sizes)
        return false;
    *chunk = (DeepChunk){chunk->box,         sizes + EXR_DEEP_SIZES, NULL,
                         load_uint64(sizes), load_uint64(sizes + 8), load_uint64(sizes + 16)};
    size_t left = reader->size - (size_t)(chunk->table - reader->bytes);
    if (chunk->table_size > left || chunk->data_size > left - chunk->table_size)
        return false;
    chunk->data = chunk->table + chunk->table_size;
    return true;
}

// NULL if it does not unpack to exactly that size.
static const char *unpack(Unpacker *unpacker, const char *packed, size_t size, size_t raw_size) {
    unpacker->split = memory_resize(unpacker->split, raw_size);
    unpacker->raw = memory_resize(unpacker->raw, raw_size);
    if (!exr_expand(unpacker->reader->layout->compression, unpacker->inflater, packed, size, unpacker->split,
                    raw_size))
        return NULL;
    SIMD(bytes_from_differences)(unpacker->split, raw_size, BYTE_BIAS);
    SIMD(bytes_join)(unpacker->split, unpacker->split + raw_size / 2, (uint8_t *)unpacker->raw, raw_size / 2);
    return unpacker->raw;
}

// Leaves each pixel's count in the place of the next pixel's start.
static Verdict read_counts(Unpacker *unpacker, const DeepChunk *chunk) {
    const PartReader *reader = unpacker->reader;
    size_t size = 4 * (size_t)chunk->box.width * (size_t)chunk->box.height;
    // OpenEXR pads the table of a chunk at the edge when it stores that raw, and packs it even if it grows.
    const char *table = unpack(unpacker, chunk->table, chunk->table_size, size);
    if (!table && chunk->table_size < size)
        return CHUNK_DAMAGED;
    table = table ? table : chunk->table;
    const DeepIndex *index = &reader->part->deep;
    uint64_t total = 0;
    int32_t most = 0;
    for (int y = chunk->box.y; y < chunk->box.y + chunk->box.height; y++) {
        uint32_t *counts = deep_row_starts(index, y) + (chunk->box.x - index->window.x) + 1;
        int32_t before = 0;
        for (int x = 0; x < chunk->box.width; x++, table += 4) {
            int32_t so_far = load_int32(table);
            if (so_far < before)
                return CHUNK_DAMAGED;
            most = max_int(most, so_far - before);
            counts[x] = (uint32_t)(so_far - before);
            before = so_far;
        }
        total += (uint64_t)before;
    }
    return most > LIMIT_PIXEL_SAMPLES                      ? CHUNK_TOO_DEEP
           : total * reader->pixel_size == chunk->raw_size ? CHUNK_GOOD
                                                           : CHUNK_DAMAGED;
}

static Verdict read_samples(Unpacker *unpacker, const DeepChunk *chunk) {
    const Part *part = unpacker->reader->part;
    const char *data = chunk->data_size == chunk->raw_size || !chunk->raw_size
                           ? chunk->data
                           : unpack(unpacker, chunk->data, chunk->data_size, chunk->raw_size);
    for (int y = chunk->box.y; data && y < chunk->box.y + chunk->box.height; y++) {
        const uint32_t *starts = deep_row_starts(&part->deep, y) + (chunk->box.x - part->deep.window.x);
        for (int index = 0; index < part->channel_count; index++) {
            const Channel *channel = part->channels[index];
            size_t size = (starts[chunk->box.width] - starts[0]) * pixel_size(channel->type);
            memcpy(channel_sample(channel, starts[0]), data, size);
            data += size;
        }
    }
    return data ? CHUNK_GOOD : CHUNK_DAMAGED;
}

static bool report(Verdict verdict, Error *error) {
    if (verdict == CHUNK_TOO_DEEP)
        return error_set(error, "has a pixel over the limit of %d samples; merge its samples when you render",
                         LIMIT_PIXEL_SAMPLES);
    return verdict == CHUNK_GOOD || error_set(error, "has damaged deep samples; render or copy it again");
}

static bool each_chunk(const PartReader *reader, Verdict (*read)(Unpacker *, const DeepChunk *),
                       Error *error) {
    int64_t count = exr_top_chunk_count(reader);
    int worst = CHUNK_GOOD;
#pragma omp parallel reduction(max : worst) if (reader->size > 1 << 16)
    {
        Unpacker unpacker = {reader, exr_inflater_new()};
#pragma omp for schedule(dynamic, 8)
        for (int64_t index = 0; index < count; index++) {
            DeepChunk chunk;
            if (worst <= CHUNK_GOOD) // a thread starts from the least int
                worst = find_deep_chunk(reader, index, &chunk) ? (int)read(&unpacker, &chunk) : CHUNK_DAMAGED;
        }
        libdeflate_free_decompressor(unpacker.inflater);
        memory_free(unpacker.split);
        memory_free(unpacker.raw);
    }
    return report((Verdict)worst, error);
}

// From the chunks' sizes alone, before anything is unpacked.
static bool admit_samples(const PartReader *reader, Error *error) {
    double bytes = 0;
    bool possible = true;
    for (int64_t index = 0; index < exr_top_chunk_count(reader); index++) {
        DeepChunk chunk;
        if (!find_deep_chunk(reader, index, &chunk))
            return report(CHUNK_DAMAGED, error);
        bytes += (double)chunk.raw_size;
        possible &= chunk.raw_size <= BEST_RATIO * chunk.data_size;
    }
    double samples = bytes / (double)reader->pixel_size;
    if (samples > LIMIT_DEEP_SAMPLES)
        return error_set(error, "has %.0f deep samples, over the limit of %d", samples, LIMIT_DEEP_SAMPLES);
    char *what = string_format("a frame of %.0f deep samples", samples);
    bool admitted = memory_admits((double)reader->size + 2 * bytes, what, error);
    memory_free(what);
    return admitted && (possible || report(CHUNK_DAMAGED, error));
}

bool exr_decode_deep(const PartReader *reader, Error *error) {
    if (!admit_samples(reader, error))
        return false;
    Part *part = reader->part;
    uint32_t *starts = part_make_deep(part);
    if (!each_chunk(reader, read_counts, error))
        return false;
    size_t pixels = (size_t)part->data_window.width * (size_t)part->data_window.height;
    for (size_t pixel = 0; pixel < pixels; pixel++)
        starts[pixel + 1] += starts[pixel];
    for (int index = 0; index < part->channel_count; index++)
        channel_allocate_samples(part->channels[index], &part->deep);
    if (!each_chunk(reader, read_samples, error))
        return false;
    deep_flatten(part);
    return true;
}
