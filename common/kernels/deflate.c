#include "kernels/deflate.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

#include "base/memory.h"

// The low bytes of rendered pixels are noise. Level 3 takes over twice as long, and saves nothing on them.
enum { LEVEL = 2 };

typedef struct DeflateScratch {
    struct isal_zstream stream;
    _Alignas(64) uint8_t tables[ISAL_DEF_LVL2_LARGE];
} DeflateScratch;

// A block that does not shrink takes little more than eight bits a byte, and its tables.
size_t deflate_bound(size_t size) {
    return size + size / 8 + 4 * (size_t)ISAL_DEF_MAX_HDR_SIZE;
}

// Where ISA-L 2.30 starts with no history, it hashes its own address in place of the third byte, and one
// piece in a thousand differs from run to run. So the first byte goes ahead in a stored block, as that
// history.
size_t deflate_piece(Deflater *deflater, const uint8_t *bytes, size_t size, uint8_t *packed) {
    if (!size)
        return 0;
    const uint8_t first_block[] = {0, 1, 0, 0xfe, 0xff, bytes[0]};
    memcpy(packed, first_block, sizeof first_block);
    if (!deflater->scratch)
        deflater->scratch = NEW(DeflateScratch);
    struct isal_zstream *stream = &deflater->scratch->stream;
    isal_deflate_init(stream);
    stream->level = LEVEL;
    stream->level_buf = deflater->scratch->tables;
    stream->level_buf_size = sizeof deflater->scratch->tables;
    stream->flush = SYNC_FLUSH;
    stream->next_in = (uint8_t *)bytes + 1;
    stream->avail_in = (uint32_t)size - 1;
    stream->next_out = packed + sizeof first_block;
    stream->avail_out = (uint32_t)(deflate_bound(size) - sizeof first_block);
    if (isal_deflate_set_dict(stream, (uint8_t *)bytes, 1) != COMP_OK || isal_deflate(stream) != COMP_OK ||
        stream->avail_in || !stream->avail_out)
        fail("cannot compress %zu bytes with ISA-L", size);
    return sizeof first_block + stream->total_out;
}

void deflater_free(Deflater *deflater) {
    memory_free(deflater->scratch);
    deflater->scratch = NULL;
}

void zlib_open(uint8_t opening[ZLIB_OPENING_SIZE]) {
    memcpy(opening, (uint8_t[]){0x78, 0x5e}, ZLIB_OPENING_SIZE); // a window of 32 KB, and a fast compressor
}

// An empty last block, and the checksum.
void zlib_close(uint8_t closing[ZLIB_CLOSING_SIZE], uint32_t adler) {
    memcpy(closing, (uint8_t[]){3, 0, adler >> 24, adler >> 16, adler >> 8, adler}, ZLIB_CLOSING_SIZE);
}
