#include "kernels/digest.h"

// Compiled in, since Debian's shared library is built for the oldest processors.
#define XXH_INLINE_ALL
#include <xxhash.h>

Digest SIMD(digest_block)(const struct iovec *pieces, size_t skipped_bytes, size_t size) {
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    for (; size; pieces++, skipped_bytes = 0) {
        size_t length = pieces->iov_len - skipped_bytes < size ? pieces->iov_len - skipped_bytes : size;
        XXH3_128bits_update(&state, (const char *)pieces->iov_base + skipped_bytes, length);
        size -= length;
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (Digest){hash.high64, hash.low64};
}
