// There are no vectors here: the variants are for their faster shifts.
#include "png/deflate.h"

#include <string.h>

#include "base/numbers.h"
#include "simd/vector.h"

enum {
    END_OF_BLOCK = 256,
    LITERAL_SYMBOLS = 286, // bytes, the end, and lengths
    DISTANCE_SYMBOLS = 30,
    LONGEST_CODE = 14, // four codes and a partial byte fit 64 bits
    SHORT_ZERO_RUN = 17,
    LONG_ZERO_RUN = 18,
    HEADER_SYMBOLS = 19,
};

typedef struct {
    uint8_t *next;
    uint64_t bits;
    unsigned count;
} Writer;

VECTOR_INLINE void hold_bits(Writer *writer, uint64_t bits, unsigned count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
}

VECTOR_INLINE void put_bits(Writer *writer, uint64_t bits, unsigned count) {
    hold_bits(writer, bits, count);
    memcpy(writer->next, &writer->bits, sizeof writer->bits);
    writer->next += writer->count / 8;
    writer->bits >>= writer->count & ~7U;
    writer->count %= 8;
}

// A symbol, and the plain bits that follow its code.
typedef struct {
    int symbol;
    unsigned extra, extra_count;
} Token;

VECTOR_INLINE void put_token(Writer *writer, const HuffmanCode *code, Token token) {
    hold_bits(writer, code->codes[token.symbol], code->lengths[token.symbol]);
    put_bits(writer, token.extra, token.extra_count);
}

// Lengths and distances are coded like floats, with `mantissa_bits` of the value in the symbol.
VECTOR_INLINE Token split_value(unsigned value, int mantissa_bits, int first_symbol) {
    int dropped = max_int(31 - __builtin_clz(value | 1) - mantissa_bits, 0);
    return (Token){first_symbol + (dropped << mantissa_bits) + (int)(value >> dropped),
                   value & ((1U << dropped) - 1), dropped};
}

VECTOR_INLINE Token length_token(int length) {
    return length == DEFLATE_LONGEST_MATCH ? (Token){LITERAL_SYMBOLS - 1}
                                           : split_value(length - 3, 2, END_OF_BLOCK + 1);
}

VECTOR_INLINE Token distance_token(int distance) {
    return split_value(distance - 1, 1, 0);
}

static void build_codes(const uint8_t *bytes, const DeflateMatch *match, HuffmanCode *literals,
                        HuffmanCode *distances) {
    enum {
        WAYS = 4
    }; // neighbouring bytes are often equal, and one counter would make each wait for the last
    uint32_t counts[WAYS][LITERAL_SYMBOLS] = {{[END_OF_BLOCK] = 1}}, distance_counts[DISTANCE_SYMBOLS] = {0};
    for (;; match++) {
        const uint8_t *end = bytes + match->literals;
        for (; bytes + WAYS <= end; bytes += WAYS)
            UNROLLED_FOR (int way = 0; way < WAYS; way++)
                counts[way][bytes[way]]++;
        for (; bytes < end; bytes++)
            counts[0][*bytes]++;
        if (!match->length)
            break;
        counts[0][length_token(match->length).symbol]++;
        distance_counts[distance_token(match->distance).symbol]++;
        bytes += match->length;
    }
    for (int way = 1; way < WAYS; way++)
        for (int symbol = 0; symbol < END_OF_BLOCK; symbol++)
            counts[0][symbol] += counts[way][symbol];
    huffman_build(counts[0], LITERAL_SYMBOLS, LONGEST_CODE, literals);
    huffman_build(distance_counts, DISTANCE_SYMBOLS, LONGEST_CODE, distances);
}

// The two codes' lengths, themselves Huffman coded.
static Writer put_header(Writer writer, const HuffmanCode *literals, const HuffmanCode *distances) {
    enum { TOTAL = LITERAL_SYMBOLS + DISTANCE_SYMBOLS, DYNAMIC_BLOCK = 2 << 1 };
    static const uint8_t order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                  11, 4,  12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[TOTAL];
    memcpy(lengths, literals->lengths, LITERAL_SYMBOLS);
    memcpy(lengths + LITERAL_SYMBOLS, distances->lengths, DISTANCE_SYMBOLS);
    Token tokens[TOTAL];
    uint32_t counts[HEADER_SYMBOLS] = {0};
    int token_count = 0;
    for (int at = 0; at < TOTAL; token_count++) {
        int zeros = 0;
        while (at + zeros < TOTAL && !lengths[at + zeros] && zeros < 138)
            zeros++;
        tokens[token_count] = zeros >= 11  ? (Token){LONG_ZERO_RUN, zeros - 11, 7}
                              : zeros >= 3 ? (Token){SHORT_ZERO_RUN, zeros - 3, 3}
                                           : (Token){lengths[at]};
        counts[tokens[token_count].symbol]++;
        at += zeros >= 3 ? zeros : 1;
    }
    HuffmanCode code;
    huffman_build(counts, HEADER_SYMBOLS, 7, &code);
    put_bits(&writer, DYNAMIC_BLOCK, 3);
    put_bits(&writer, LITERAL_SYMBOLS - 257, 5);
    put_bits(&writer, DISTANCE_SYMBOLS - 1, 5);
    put_bits(&writer, HEADER_SYMBOLS - 4, 4);
    for (int index = 0; index < HEADER_SYMBOLS; index++)
        put_bits(&writer, code.lengths[order[index]], 3);
    for (int index = 0; index < token_count; index++)
        put_token(&writer, &code, tokens[index]);
    return writer;
}

VECTOR_INLINE void put_literals(Writer *writer, const HuffmanCode *code, const uint8_t *bytes, int count) {
    const uint8_t *end = bytes + count;
    for (; bytes + 4 <= end; bytes += 4) {
        Writer group = {0};
        UNROLLED_FOR (int index = 0; index < 4; index++)
            hold_bits(&group, code->codes[bytes[index]], code->lengths[bytes[index]]);
        put_bits(writer, group.bits, group.count);
    }
    for (; bytes < end; bytes++)
        put_bits(writer, code->codes[*bytes], code->lengths[*bytes]);
}

size_t SIMD(deflate_piece)(const uint8_t *bytes, const DeflateMatch *matches, uint8_t *output) {
    HuffmanCode literals, distances;
    build_codes(bytes, matches, &literals, &distances);
    Writer writer = put_header((Writer){output}, &literals, &distances);
    for (const DeflateMatch *match = matches;; match++) {
        put_literals(&writer, &literals, bytes, match->literals);
        if (!match->length)
            break;
        put_token(&writer, &literals, length_token(match->length));
        put_token(&writer, &distances, distance_token(match->distance));
        bytes += match->literals + match->length;
    }
    put_token(&writer, &literals, (Token){END_OF_BLOCK});
    // An empty stored block reaches the end of a byte.
    put_bits(&writer, 0, 3);
    put_bits(&writer, 0, -writer.count % 8);
    put_bits(&writer, 0xffff0000, 32);
    return (size_t)(writer.next - output);
}
