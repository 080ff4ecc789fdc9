#include "job/checksum.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "kernels/digest.h"

enum { DIGITS = 32 };
#define BLANK "checksum-is-not-filled-in-yet..."

static void format(Digest digest, char text[DIGITS + 1]) {
    snprintf(text, DIGITS + 1, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
}

ExrEncoding exr_encode_with_checksum(Frame *frame, ExrStorage storage) {
    static const char stored[] = CHECKSUM_ATTRIBUTE "\0string\0\x20\0\0\0" BLANK;
    _Static_assert(sizeof BLANK == DIGITS + 1, "the checksum takes the blank's place");
    Attributes *header = &frame->parts[0]->attributes;
    attributes_set_string(header, CHECKSUM_ATTRIBUTE, BLANK);
    ExrEncoding encoding = exr_encode(frame, storage);
    attributes_remove(header, CHECKSUM_ATTRIBUTE);

    char *start = encoding.pieces[0].iov_base, text[DIGITS + 1];
    size_t header_size = exr_header_size(start, encoding.pieces[0].iov_len);
    char *attribute = memmem(start, header_size, stored, sizeof stored - 1);
    assert(attribute);
    format(digest_of_pieces(encoding.pieces, encoding.piece_count, header_size), text);
    memcpy(attribute + sizeof stored - sizeof BLANK, text, DIGITS);
    return encoding;
}

bool checksum_holds(const Frame *frame, int descriptor, size_t header_size) {
    const char *stated = attributes_string(&frame->parts[0]->attributes, CHECKSUM_ATTRIBUTE);
    char text[DIGITS + 1];
    if (!stated)
        return false;
    format(digest_of_file(descriptor, header_size), text);
    return strcmp(stated, text) == 0;
}
