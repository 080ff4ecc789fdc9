#include "exr/chunks.h"

#include <libdeflate.h>

#include "base/memory.h"
#include "kernels/byte_planes.h"

// A chunk starts with its part's number, if the file has several. Then a tile gives its column, its row and
// its two mip levels, and a block of lines gives its first line.
static bool prefix_matches(const PartReader *reader, const char *prefix, int column, int row, int y) {
    if (reader->layout->multipart) {
        if (load_int32(prefix) != reader->layout->number)
            return false;
        prefix += sizeof(int32_t);
    }
    const int32_t top_level_tile[4] = {column, row, 0, 0};
    return reader->layout->tiled ? memcmp(prefix, top_level_tile, sizeof top_level_tile) == 0
                                 : load_int32(prefix) == y;
}

int64_t exr_top_chunk_count(const PartReader *reader) {
    Box window = reader->part->data_window;
    return (int64_t)divide_up(window.width, reader->layout->chunk_width) *
           divide_up(window.height, reader->layout->chunk_height);
}

// Chunks are listed top to bottom and left to right, in whatever order they were written.
char *exr_find_chunk(const PartReader *reader, int64_t index, Box *box) {
    const PartLayout *layout = reader->layout;
    Box window = reader->part->data_window;
    int across = divide_up(window.width, layout->chunk_width), column = (int)(index % across),
        row = (int)(index / across);
    *box = box_intersection(window, (Box){window.x + column * layout->chunk_width,
                                          window.y + row * layout->chunk_height, layout->chunk_width,
                                          layout->chunk_height});
    uint64_t offset = load_uint64(reader->bytes + layout->table + (size_t)index * sizeof(uint64_t));
    if (offset > reader->size || reader->size - offset < exr_chunk_prefix(layout))
        return NULL;

    char *prefix = reader->bytes + offset;
    size_t sizes = exr_chunk_prefix(layout) - (layout->deep ? EXR_DEEP_SIZES : sizeof(int32_t));
    return prefix_matches(reader, prefix, column, row, box->y) ? prefix + sizes : NULL;
}

bool exr_find_flat_chunk(const PartReader *reader, int64_t index, StoredChunk *chunk) {
    char *size = exr_find_chunk(reader, index, &chunk->box);
    if (!size)
        return false;
    chunk->raw_size = reader->pixel_size * (size_t)chunk->box.width * (size_t)chunk->box.height;
    chunk->data = size + 4;
    chunk->size = (uint32_t)load_int32(size);
    return chunk->size <= reader->size - (size_t)(chunk->data - reader->bytes);
}

struct libdeflate_decompressor *exr_inflater_new(void) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        fail("out of memory");
    return inflater;
}

bool exr_expand(Compression compression, struct libdeflate_decompressor *inflater, const char *packed,
                size_t size, uint8_t *split, size_t raw_size) {
    if (compression == COMPRESSION_RLE)
        return tinyexr_unpack_rle(packed, size, (char *)split, raw_size);
    return compression != COMPRESSION_NONE &&
           libdeflate_zlib_decompress(inflater, packed, size, split, raw_size, NULL) == LIBDEFLATE_SUCCESS;
}

size_t exr_pack_zip(Packer *packer, size_t size) {
    // The even bytes are mostly noise and the odd ones smooth, so each half gets its own codes, unless their
    // tables would outweigh that.
    enum { LEAST_HALVED = 8 << 10 };
    size_t first = size < LEAST_HALVED ? size : size / 2, done = ZLIB_OPENING_SIZE;
    packer->packed = memory_resize(packer->packed, ZLIB_OPENING_SIZE + deflate_bound(first) +
                                                       deflate_bound(size - first) + ZLIB_CLOSING_SIZE);
    uint8_t *raw = (uint8_t *)packer->raw, *packed = (uint8_t *)packer->packed;
    SIMD(bytes_to_differences)(raw, size);
    zlib_open(packed);
    done += deflate_piece(&packer->deflater, raw, first, packed + done);
    if (first < size)
        done += deflate_piece(&packer->deflater, raw + first, size - first, packed + done);
    zlib_close(packed + done, libdeflate_adler32(1, raw, size));
    done += ZLIB_CLOSING_SIZE;
    return done < size ? done : 0;
}

void exr_packer_free(Packer *packer) {
    deflater_free(&packer->deflater);
    memory_free(packer->raw);
    memory_free(packer->packed);
}
