// Deflate (RFC 1951) for filtered pixels. libdeflate cannot end a piece without ending the stream, and zlib
// is several times slower: most residuals are noise that only Huffman coding shrinks.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "simd/dispatch.h"

typedef struct {
    int literals; // bytes before the match
    uint16_t length, distance;
} DeflateMatch;

enum { DEFLATE_LEAST_MATCH = 8, DEFLATE_LONGEST_MATCH = 258, DEFLATE_WINDOW = 1 << 15 };

// Finds the repeats that are cheaper than their literals. The list ends with a length of 0, and the caller
// frees it. `bytes` may be read 8 past its end.
DeflateMatch *deflate_find_matches(const uint8_t *bytes, int size, int row_size);

// No code is longer than 14 bits.
static inline size_t deflate_room(int size) {
    return 2 * (size_t)size + 1024;
}

// Writes blocks that are not the stream's last and that end on a byte, so pieces can be joined.
SIMD_KERNEL(size_t, deflate_piece, (const uint8_t *bytes, const DeflateMatch *matches, uint8_t *output));

enum { HUFFMAN_MOST_SYMBOLS = 286 };

typedef struct {
    uint8_t lengths[HUFFMAN_MOST_SYMBOLS];
    uint16_t codes[HUFFMAN_MOST_SYMBOLS]; // first bit lowest
} HuffmanCode;

// A complete canonical code, in which every symbol that is counted has at most `longest` bits.
void huffman_build(const uint32_t *counts, int symbol_count, int longest, HuffmanCode *code);
