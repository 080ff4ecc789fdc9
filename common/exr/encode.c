// From channels to the pieces of a scanline EXR file.
#include <stdatomic.h>
#include <strings.h>

#include "base/memory.h"
#include "base/threads.h"
#include "exr/chunks.h"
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

// The packed chunks land in `room` in whatever order they finish; only the part of it that they fill is
// touched.
static void pack_chunks(Chunk *chunks, size_t count, char *room, bool worth_threads) {
    atomic_size_t used = 0;
#pragma omp parallel if (worth_threads)
    {
        Packer packer = {0};
#pragma omp for schedule(dynamic)
        for (size_t index = 0; index < count; index++) {
            Chunk *chunk = &chunks[index];
            bool packs = chunk->compression != COMPRESSION_NONE;
            if (chunk->part->deep.starts)
                chunk->deep = exr_pack_deep_line(chunk->part, chunk->y, packs, &packer);
            size_t size = packs && !chunk->deep.bytes ? pack_chunk(chunk, &packer) : 0;
            if (size) {
                chunk->packed = memcpy(room + atomic_fetch_add(&used, size), packer.packed, size);
                chunk->size = (int32_t)size;
            }
        }
        exr_packer_free(&packer);
    }
}

static size_t list_chunks(const Frame *frame, Compression wanted, Chunk **chunks) {
    size_t count = 0;
    for (int number = 0; number < frame->part_count; number++) {
        const Part *part = frame->parts[number];
        Compression compression = exr_part_compression(part, wanted);
        int step = exr_chunk_lines(compression);
        Box window = part->data_window;
        size_t line_size = part_pixel_size(part) * (size_t)window.width;
        if (line_size * (size_t)min_int(step, window.height) > INT32_MAX)
            fail("%s: too wide for %s, with this many channels; use --compression zips", frame->origin,
                 compression_names[compression]);
        for (int y = 0; y < window.height; y += step) {
            int lines = min_int(step, window.height - y);
            APPEND(*chunks, count,
                   (Chunk){part, compression, number, window.y + y, (int32_t)(line_size * lines), lines});
        }
    }
    return count;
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

static bool has_deep_part(const Frame *frame) {
    for (int number = 0; number < frame->part_count; number++)
        if (frame->parts[number]->deep.starts)
            return true;
    return false;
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

static ExrEncoding encode_lossless(Frame *frame, Compression compression) {
    ExrEncoding encoding = {0};
    size_t header_size;
    encoding.header = exr_format_header(frame, compression, &header_size);
    Chunk *chunks = NULL;
    size_t count = list_chunks(frame, compression, &chunks), raw_size = (size_t)frame_size(frame);
    if (compression != COMPRESSION_NONE)
        encoding.chunks = memory_allocate(raw_size);
    if (compression != COMPRESSION_NONE || has_deep_part(frame))
        pack_chunks(chunks, count, encoding.chunks, raw_size > 1 << 16);

    // The offset table, and after it every chunk's prefix, share the header's block.
    bool multipart = frame->part_count > 1;
    size_t prefix_size = multipart ? 12 : 8;
    uint64_t offset = header_size + count * sizeof offset;
    encoding.header = memory_resize(encoding.header, offset + count * prefix_size);
    char *prefix = encoding.header + offset;
    add_piece(&encoding, encoding.header, offset);
    for (size_t index = 0; index < count; index++, prefix += prefix_size) {
        const Chunk *chunk = &chunks[index];
        int32_t fields[3] = {chunk->number, chunk->y, chunk->size};
        memcpy(encoding.header + header_size + index * sizeof offset, &offset, sizeof offset);
        size_t own_prefix = chunk->deep.bytes ? prefix_size - sizeof chunk->size : prefix_size;
        add_piece(&encoding, memcpy(prefix, multipart ? fields : fields + 1, own_prefix), own_prefix);
        if (!chunk->deep.bytes)
            add_chunk_data(&encoding, chunk);
        offset += own_prefix + (chunk->deep.bytes ? add_deep_line(&encoding, chunk) : (size_t)chunk->size);
    }
    memory_free(chunks);
    return encoding;
}

static bool codec_changes(Compression compression, const Channel *channel) {
    if (compression == COMPRESSION_PXR24)
        return channel->type == PIXEL_FLOAT;
    if (compression == COMPRESSION_B44 || compression == COMPRESSION_B44A)
        return channel->type == PIXEL_HALF;
    // DWA goes by the name's last word, so it takes N.Y for luminance.
    static const char *const words[] = {"R", "G", "B", "Y", "RY", "BY"};
    const char *dot = strrchr(channel->name, '.');
    for (int index = 0; index < COUNT_OF(words); index++)
        if (strcasecmp(dot ? dot + 1 : channel->name, words[index]) == 0)
            return channel->type != PIXEL_UINT;
    return false;
}

static Compression safe_compression(const Part *part, Compression lossy, ChannelTest *is_color) {
    for (int index = 0; index < part->channel_count; index++) {
        const Channel *channel = part->channels[index];
        if (codec_changes(lossy, channel) && !is_color(part, channel)) {
            WARNING_ONCE("%s would damage %s, which is not colour; using zip for its part",
                         compression_names[lossy], channel->name);
            return COMPRESSION_ZIP;
        }
    }
    return lossy;
}

static ExrEncoding encode_lossy(Frame *frame, Compression compression, ChannelTest *is_color) {
    ExrEncoding encoding = {0};
    size_t header_size, packed_size;
    encoding.header = exr_format_header(frame, compression, &header_size);
    OpenExrPart *parts = NEW_ARRAY(OpenExrPart, frame->part_count);
    for (int number = 0; number < frame->part_count; number++)
        parts[number] = exr_openexr_part(frame->parts[number],
                                         safe_compression(frame->parts[number], compression, is_color));
    const char *problem = openexr_write(encoding.header, header_size, parts, frame->part_count,
                                        threads_count(), memory_resize, &encoding.chunks, &packed_size);
    if (problem)
        fail("%s: cannot be stored as %s: %s", frame->origin, compression_names[compression], problem);
    add_piece(&encoding, encoding.chunks, packed_size);
    for (int number = 0; number < frame->part_count; number++)
        memory_free(parts[number].channels);
    memory_free(parts);
    return encoding;
}

ExrEncoding exr_encode(Frame *frame, Compression compression, ChannelTest *is_color) {
    if (compression >= COMPRESSION_PXR24 && has_deep_part(frame))
        compression = COMPRESSION_ZIP;
    return compression < COMPRESSION_PXR24 ? encode_lossless(frame, compression)
                                           : encode_lossy(frame, compression, is_color);
}

void exr_encoding_free(ExrEncoding *encoding) {
    memory_free(encoding->pieces);
    memory_free(encoding->header);
    memory_free(encoding->chunks);
    for (size_t index = 0; index < encoding->deep_line_count; index++)
        memory_free(encoding->deep_lines[index]);
    memory_free((void *)encoding->deep_lines);
    *encoding = (ExrEncoding){0};
}
