// From an EXR file's chunks to channels.
#include <libdeflate.h>

#include "base/memory.h"
#include "base/threads.h"
#include "exr/chunks.h"
#include "kernels/byte_planes.h"

// Uncompressed lines at even spacing are used where they lie, so a hop down a pipe copies nothing.
static bool share_lines(const PartReader *reader) {
    Part *part = reader->part;
    StoredChunk first, line;
    if (reader->layout->compression != COMPRESSION_NONE || reader->layout->tiled ||
        !exr_find_flat_chunk(reader, 0, &first))
        return false;
    size_t spacing = first.raw_size + exr_chunk_prefix(reader->layout);
    for (int y = 0; y < part->data_window.height; y++)
        if (!exr_find_flat_chunk(reader, y, &line) || line.size != line.raw_size ||
            (size_t)(line.data - first.data) != y * spacing)
            return false;
    for (int index = 0; index < part->channel_count; index++) {
        Channel *channel = part->channels[index];
        channel->storage = memory_share(reader->bytes);
        channel->pixels = first.data;
        channel->row_bytes = spacing;
        first.data += pixel_size(channel->type) * (size_t)part->data_window.width;
    }
    return true;
}

// Each byte is the sum of the differences up to it. Those of absent channels only need adding up.
static void undo_differences(const Part *part, Box box, uint8_t *bytes) {
    uint8_t before = BYTE_BIAS;
    for (int line = 0; line < 2 * box.height; line++) {
        for (int index = 0; index < part->channel_count; index++) {
            const Channel *channel = part->channels[index];
            size_t count = pixel_size(channel->type) / 2 * (size_t)box.width;
            before = channel->absent ? SIMD(bytes_skip_differences)(bytes, count, before)
                                     : SIMD(bytes_from_differences)(bytes, count, before);
            bytes += count;
        }
    }
}

// A chunk holds each line's channels in turn. `odd` is the second half of split bytes, or NULL.
static void spread_chunk(const Part *part, Box box, const uint8_t *bytes, const uint8_t *odd) {
    size_t done = 0;
    for (int y = box.y; y < box.y + box.height; y++) {
        for (int index = 0; index < part->channel_count; index++) {
            const Channel *channel = part->channels[index];
            size_t size = pixel_size(channel->type), length = size * (size_t)box.width, start = done;
            done += length;
            if (channel->absent)
                continue;
            char *row = channel_row(channel, y) + size * (size_t)(box.x - channel->window.x);
            if (odd)
                SIMD(bytes_join)(bytes + start / 2, odd + start / 2, (uint8_t *)row, length / 2);
            else
                memcpy(row, bytes + start, length);
        }
    }
}

static bool decode_chunk(const PartReader *reader, int64_t index, struct libdeflate_decompressor *inflater,
                         uint8_t *scratch) {
    StoredChunk chunk;
    if (!exr_find_flat_chunk(reader, index, &chunk))
        return false;
    Compression compression = reader->layout->compression;
    if (chunk.size == chunk.raw_size) { // also how a chunk that would not shrink is stored
        spread_chunk(reader->part, chunk.box, (uint8_t *)chunk.data, NULL);
        return true;
    }
    if (!exr_expand(compression, inflater, chunk.data, chunk.size, scratch, chunk.raw_size))
        return false;
    undo_differences(reader->part, chunk.box, scratch);
    spread_chunk(reader->part, chunk.box, scratch, scratch + chunk.raw_size / 2);
    return true;
}

static bool decode_chunks(const PartReader *reader, Error *error) {
    const PartLayout *layout = reader->layout;
    int64_t count = exr_top_chunk_count(reader);
    size_t raw_size = reader->pixel_size * (size_t)layout->chunk_width * (size_t)layout->chunk_height;
    int64_t first_bad = count;
#pragma omp parallel reduction(min : first_bad) if (count > 1 && raw_size * (size_t)count > 1 << 17)
    {
        struct libdeflate_decompressor *inflater = exr_inflater_new();
        uint8_t *scratch = NULL;
#pragma omp for schedule(dynamic, divide_up(16, layout->chunk_height))
        for (int64_t index = 0; index < count; index++) {
            scratch = memory_resize(scratch, raw_size);
            if (index < first_bad && !decode_chunk(reader, index, inflater, scratch))
                first_bad = index;
        }
        memory_free(scratch);
        libdeflate_free_decompressor(inflater);
    }
    return first_bad == count || error_set(error, "is damaged at chunk %lld of %lld; render or copy it again",
                                           (long long)first_bad + 1, (long long)count);
}

static bool replace_chroma_by_color(Part *part, Error *error) {
    bool has_alpha = part_find_channel(part, "A");
    if (!part_find_channel(part, "Y") || !part_find_channel(part, "RY") || !part_find_channel(part, "BY") ||
        part->channel_count != 3 + has_alpha)
        return error_set(error, "has subsampled channels other than Y, RY, BY and A; save it as RGB");
    while (part->channel_count)
        part_remove_channel(part, part->channels[0]);
    for (int index = 0; index < 3 + has_alpha; index++)
        part_declare_channel(part, (const char *[]){"R", "G", "B", "A"}[index], PIXEL_HALF);
    return true;
}

OpenExrPart exr_openexr_part(const Part *part) {
    OpenExrChannel *channels = NEW_ARRAY(OpenExrChannel, part->channel_count);
    int count = 0;
    for (int index = 0; index < part->channel_count; index++) {
        const Channel *channel = part->channels[index];
        if (!channel->absent)
            channels[count++] =
                (OpenExrChannel){channel->name, (int)channel->type, channel->pixels, channel->row_bytes};
    }
    return (OpenExrPart){channels, count, part->data_window.width, part->data_window.height};
}

static bool decode_with_openexr(const PartReader *reader, Error *error) {
    OpenExrPart part = exr_openexr_part(reader->part);
    const char *problem =
        reader->layout->subsampled
            ? openexr_read_luminance_chroma(reader->bytes, reader->size, &part, threads_count())
            : openexr_read_part(reader->bytes, reader->size, reader->layout->number, &part, threads_count());
    memory_free(part.channels);
    if (problem == openexr_out_of_memory)
        return error_set(error, "%s", problem);
    return !problem || error_set(error, "is damaged (%s); render or copy it again", problem);
}

bool exr_decode_part(const PartReader *reader, Error *error) {
    const PartLayout *layout = reader->layout;
    if (layout->deep)
        return exr_decode_deep(reader, error);
    if (!layout->subsampled && share_lines(reader))
        return true;
    if (layout->subsampled && !replace_chroma_by_color(reader->part, error))
        return false;
    for (int index = 0; index < reader->part->channel_count; index++)
        if (!reader->part->channels[index]->absent)
            channel_allocate(reader->part->channels[index]);
    if (layout->subsampled || layout->compression > COMPRESSION_ZIP)
        return decode_with_openexr(reader, error);
    return decode_chunks(reader, error);
}
