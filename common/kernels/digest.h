// Fingerprints of contents (XXH3, 128 bits): they tell files apart, at the speed of memory.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

#include "simd/dispatch.h"

// All zeroes stands for contents that are not known.
typedef struct {
    uint64_t high, low;
} Digest;

static inline bool digest_is_known(Digest digest) {
    return digest.high || digest.low;
}

Digest digest_of_text(const char *text);
// Of two things in order. Unknown if either is.
Digest digest_join(Digest first, Digest second);

// These three agree on the same bytes, and use every thread.
Digest digest_of_bytes(const void *bytes, size_t size);
Digest digest_of_pieces(const struct iovec *pieces, size_t count, size_t skipped_bytes);
// Unknown for anything but a regular file. Leaves the descriptor's position alone.
Digest digest_of_file(int descriptor, size_t skipped_bytes);

// `size` bytes of the pieces, starting `skipped_bytes` into the first.
SIMD_KERNEL(Digest, digest_block, (const struct iovec *pieces, size_t skipped_bytes, size_t size));
