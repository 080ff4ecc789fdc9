// From channels to the pieces of a scanline EXR file.
#include <stdatomic.h>

#include "base/memory.h"
#include "exr/chunks.h"
#include "exr/packed.h"
#include "kernels/byte_planes.h"

typedef struct {
    const Part *part;
    Compression compression;
    int32_t number, y, size; // the chunk's prefix, in the file's order
    int lines;
    char *packed; // NULL: written straight from the channels
    DeepLine deep;
} Chunk;

static size_t row_size(const Channel *channel) {
    return pixel_size(channel->type) * (size_t)channel->window.width;
}

static void gather_chunk(const Chunk *chunk, bool split, uint8_t *raw) {
    size_t done = 0;
    for (int y = chunk->y; y < chunk->y + chunk->lines; y++) {
        for (int index = 0; index < chunk->part->channel_count; index++) {
            const Channel *channel = chunk->part->channels[index];
            const uint8_t *row = (uint8_t *)channel_row(channel, y);
            if (split)
                SIMD(bytes_split)(row, raw + done / 2, raw + (chunk->size + done) / 2, row_size(channel) / 2);
            else
                memcpy(raw + done, row, row_size(channel));
            done += row_size(channel);
        }
    }
}

// Returns the packed size, or 0 if packing does not help.
static size_t pack_chunk(const Chunk *chunk, Packer *packer) {
    size_t size = (size_t)chunk->size, packed_size;
    bool zip = chunk->compression == COMPRESSION_ZIP || chunk->compression == COMPRESSION_ZIPS;
    packer->raw = memory_resize(packer->raw, size);
    gather_chunk(chunk, zip, (uint8_t *)packer->raw);
    if (zip)
        return exr_pack_zip(packer, size);
    packer->packed = memory_resize(packer->packed, TINYEXR_PACKED_ROOM(size));
    if (chunk->compression == COMPRESSION_RLE) {
        packed_size = tinyexr_pack_rle(packer->raw, size, packer->packed);
    } else {
        const Part *part = chunk->part;
        int types[LIMIT_CHANNELS];
        for (int index = 0; index < part->channel_count; index++)
            types[index] = (int)part->channels[index]->type;
        packed_size = tinyexr_pack_piz(packer->raw, size, types, part->channel_count, part->data_window.width,
                                       chunk->lines, packer->packed);
    }
    return packed_size < size ? packed_size : 0;
}

static bool needs_packing(const Chunk *chunk) {
    return !chunk->packed && chunk->compression != COMPRESSION_NONE;
}

// Returns the block that holds them. They land in whatever order they finish, and only the part of it that
// they fill is touched.
static char *pack_chunks(Chunk *chunks, size_t count) {
    size_t flat_size = 0, deep_size = 0;
    for (const Chunk *chunk = chunks; chunk < chunks + count; chunk++) {
        if (chunk->part->deep.starts)
            deep_size += (size_t)chunk->size;
        else if (needs_packing(chunk))
            flat_size += (size_t)chunk->size;
    }
    char *room = memory_allocate(flat_size);
    atomic_size_t used = 0;
#pragma omp parallel if (flat_size + deep_size > 1 << 16)
    {
        Packer packer = {0};
#pragma omp for schedule(dynamic)
        for (size_t index = 0; index < count; index++) {
            Chunk *chunk = &chunks[index];
            if (chunk->part->deep.starts)
                chunk->deep = exr_pack_deep_line(chunk->part, chunk->y, needs_packing(chunk), &packer);
            size_t size = needs_packing(chunk) && !chunk->deep.bytes ? pack_chunk(chunk, &packer) : 0;
            if (size) {
                chunk->packed = memcpy(room + atomic_fetch_add(&used, size), packer.packed, size);
                chunk->size = (int32_t)size;
            }
        }
        exr_packer_free(&packer);
    }
    return room;
}

// `packed` is the part to take them from, or NULL.
static void list_chunks(const Frame *frame, int number, Compression compression, const Part *packed,
                        Chunk **chunks, size_t *count) {
    const Part *part = frame->parts[number];
    int step = exr_chunk_lines(compression);
    Box window = part->data_window;
    size_t line_size = part_pixel_size(part) * (size_t)window.width;
    if (!packed && line_size * (size_t)min_int(step, window.height) > INT32_MAX)
        fail("%s: too wide for %s, with this many channels; use --compression zips", frame->origin,
             compression_names[compression]);
    for (int y = 0; y < window.height; y += step) {
        int lines = min_int(step, window.height - y);
        StoredChunk stored =
            packed ? exr_packed_chunk(packed, y / step) : (StoredChunk){.size = line_size * (size_t)lines};
        APPEND(*chunks, *count,
               (Chunk){part, compression, number, window.y + y, (int32_t)stored.size, lines, stored.data});
    }
}

static void add_piece(ExrEncoding *encoding, void *bytes, size_t size) {
    struct iovec *last = encoding->piece_count ? &encoding->pieces[encoding->piece_count - 1] : NULL;
    if (last && (char *)last->iov_base + last->iov_len == bytes)
        last->iov_len += size;
    else
        APPEND(encoding->pieces, encoding->piece_count, (struct iovec){bytes, size});
}

// Returns its size.
static size_t add_deep_line(ExrEncoding *encoding, const Chunk *chunk) {
    const Part *part = chunk->part;
    const uint32_t *starts = deep_row_starts(&part->deep, chunk->y);
    size_t count = chunk->deep.lacks_samples ? starts[part->deep.window.width] - starts[0] : 0;
    APPEND(encoding->deep_lines, encoding->deep_line_count, chunk->deep.bytes);
    add_piece(encoding, chunk->deep.bytes, chunk->deep.size);
    for (int index = 0; count && index < part->channel_count; index++)
        add_piece(encoding, channel_sample(part->channels[index], starts[0]),
                  count * pixel_size(part->channels[index]->type));
    return chunk->deep.size + count * part_pixel_size(part);
}

static void add_chunk_data(ExrEncoding *encoding, const Chunk *chunk) {
    if (chunk->packed) {
        add_piece(encoding, chunk->packed, (size_t)chunk->size);
        return;
    }
    for (int y = chunk->y; y < chunk->y + chunk->lines; y++)
        for (int index = 0; index < chunk->part->channel_count; index++)
            add_piece(encoding, channel_row(chunk->part->channels[index], y),
                      row_size(chunk->part->channels[index]));
}

// The offset table, and after it every chunk's prefix, share the header's block.
static void lay_out(ExrEncoding *encoding, size_t header_size, bool multipart, const Chunk *chunks,
                    size_t count) {
    size_t prefix_size = multipart ? 12 : 8;
    uint64_t offset = header_size + count * sizeof offset;
    encoding->header = memory_resize(encoding->header, offset + count * prefix_size);
    char *prefix = encoding->header + offset;
    add_piece(encoding, encoding->header, offset);
    for (size_t index = 0; index < count; index++, prefix += prefix_size) {
        const Chunk *chunk = &chunks[index];
        int32_t fields[3] = {chunk->number, chunk->y, chunk->size};
        memcpy(encoding->header + header_size + index * sizeof offset, &offset, sizeof offset);
        size_t own_prefix = chunk->deep.bytes ? prefix_size - sizeof chunk->size : prefix_size;
        add_piece(encoding, memcpy(prefix, multipart ? fields : fields + 1, own_prefix), own_prefix);
        if (!chunk->deep.bytes)
            add_chunk_data(encoding, chunk);
        offset += own_prefix + (chunk->deep.bytes ? add_deep_line(encoding, chunk) : (size_t)chunk->size);
    }
}

static Compression codec_for(const Frame *frame, const Part *part, ExrStorage storage) {
    if (part->deep.starts)
        return storage.compression == COMPRESSION_NONE ? COMPRESSION_NONE : COMPRESSION_ZIPS;
    if (storage.compression < COMPRESSION_PXR24)
        return storage.compression;
    return frame_has_deep_part(frame) ? COMPRESSION_ZIP
                                      : exr_safe_compression(part, storage.compression, storage.is_color);
}

// Returns the part whose chunks are written for this one, or NULL if they are to be made here.
static const Part *settle_codec(const Frame *frame, Part *part, ExrStorage storage, Frame *lossy,
                                Compression *codec) {
    // Chunks that are in the codec asked for take no further loss, whatever they hold.
    bool suits =
        part->packed && (storage.keeps_codecs || exr_packed_compression(part) == storage.compression);
    suits = suits || (part->packed && exr_packed_compression(part) == codec_for(frame, part, storage));
    if (suits && exr_packed_is_current(part)) {
        *codec = exr_packed_compression(part);
        return part;
    }
    *codec = codec_for(frame, part, storage);
    Error error;
    if (!exr_unpack_part(part, NULL, true, &error))
        fail("%s: %s", frame->origin, error.message);
    for (int index = 0; index < part->channel_count; index++)
        if (part->channels[index]->absent)
            channel_report_absent(part->channels[index]);
    return *codec >= COMPRESSION_PXR24 ? exr_pack_lossy(part, *codec, lossy) : NULL;
}

ExrEncoding exr_encode(Frame *frame, ExrStorage storage) {
    ExrEncoding encoding = {.lossy = frame_new(frame->origin)};
    Compression *codecs = NEW_ARRAY(Compression, frame->part_count);
    Chunk *chunks = NULL;
    size_t count = 0, header_size;
    for (int number = 0; number < frame->part_count; number++) {
        exr_sort_channels(frame->parts[number]);
        const Part *packed =
            settle_codec(frame, frame->parts[number], storage, encoding.lossy, &codecs[number]);
        list_chunks(frame, number, codecs[number], packed, &chunks, &count);
    }
    encoding.header = exr_format_header(frame, codecs, &header_size);
    encoding.chunks = pack_chunks(chunks, count);
    lay_out(&encoding, header_size, frame->part_count > 1, chunks, count);
    memory_free(chunks);
    memory_free(codecs);
    return encoding;
}

void exr_encoding_free(ExrEncoding *encoding) {
    memory_free(encoding->pieces);
    memory_free(encoding->header);
    memory_free(encoding->chunks);
    frame_free(encoding->lossy);
    for (size_t index = 0; index < encoding->deep_line_count; index++)
        memory_free(encoding->deep_lines[index]);
    memory_free((void *)encoding->deep_lines);
    *encoding = (ExrEncoding){0};
}
