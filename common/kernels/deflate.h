// Compressing, through ISA-L. A zlib stream is made in pieces: each gets Huffman codes of its own, and may be
// made by any thread.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Ready when zeroed. It serves one thread.
typedef struct {
    struct DeflateScratch *scratch;
} Deflater;

// The most that deflate_piece writes for this many bytes.
size_t deflate_bound(size_t size);
// Writes whole blocks that end on a byte and leave the stream open. Returns their size.
size_t deflate_piece(Deflater *deflater, const uint8_t *bytes, size_t size, uint8_t *packed);
void deflater_free(Deflater *deflater);

// What stands before and after the pieces. `adler` is the checksum of all their bytes.
enum { ZLIB_OPENING_SIZE = 2, ZLIB_CLOSING_SIZE = 6 };
void zlib_open(uint8_t opening[ZLIB_OPENING_SIZE]);
void zlib_close(uint8_t closing[ZLIB_CLOSING_SIZE], uint32_t adler);
