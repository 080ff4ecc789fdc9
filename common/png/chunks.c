#include "png/chunks.h"

#include <libdeflate.h>
#include <png.h>
#include <string.h>

enum { SIGNATURE_SIZE = 8, FRAMING_SIZE = 12 }; // a chunk's length, type and checksum

Buffer png_text_chunk(const char *key, const char *text) {
    Buffer chunk = {0};
    png_byte number[4];
    png_save_uint_32(number, (png_uint_32)(strlen(key) + 1 + strlen(text)));
    buffer_append(&chunk, number, 4);
    buffer_append(&chunk, "tEXt", 4);
    buffer_append(&chunk, key, strlen(key) + 1);
    buffer_append(&chunk, text, strlen(text));
    png_save_uint_32(number, libdeflate_crc32(0, chunk.bytes + 4, chunk.size - 4));
    buffer_append(&chunk, number, 4);
    return chunk;
}

bool png_check_chunks(const char *bytes, size_t size, const char *key, char **text) {
    const char *found = NULL;
    size_t key_size = strlen(key) + 1, found_length = 0;
    if (size < SIGNATURE_SIZE || png_sig_cmp((png_const_bytep)bytes, 0, SIGNATURE_SIZE) != 0)
        return false;
    for (size_t at = SIGNATURE_SIZE; size - at >= FRAMING_SIZE;) {
        const char *type = bytes + at + 4, *data = type + 4;
        size_t length = png_get_uint_32((png_const_bytep)bytes + at);
        if (length > size - at - FRAMING_SIZE ||
            libdeflate_crc32(0, type, 4 + length) != png_get_uint_32((png_const_bytep)data + length))
            return false;
        if (memcmp(type, "tEXt", 4) == 0 && length >= key_size && memcmp(data, key, key_size) == 0) {
            found = data + key_size;
            found_length = length - key_size;
        }
        if (memcmp(type, "IEND", 4) == 0) {
            *text = found ? string_format("%.*s", (int)found_length, found) : NULL;
            return true;
        }
        at += FRAMING_SIZE + length;
    }
    return false;
}
