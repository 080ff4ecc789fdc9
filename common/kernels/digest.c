// Long contents are hashed in blocks, in parallel, and then the list of the blocks' hashes is.
#include "kernels/digest.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

// A block that is read from a file is still in the second-level cache when it is hashed.
enum { BLOCK = 128 << 10, LEAST_BLOCKS_FOR_THREADS = 8 };

static Digest hash(const void *bytes, size_t size) {
    return SIMD(digest_block)(&(struct iovec){(void *)bytes, size}, 0, size);
}

static size_t block_count(size_t size) {
    return (size + BLOCK - 1) / BLOCK;
}

static size_t block_size(size_t block, size_t size) {
    return size - block * BLOCK < BLOCK ? size - block * BLOCK : BLOCK;
}

Digest digest_of_text(const char *text) {
    return hash(text, strlen(text));
}

Digest digest_join(Digest first, Digest second) {
    bool known = digest_is_known(first) && digest_is_known(second);
    return known ? hash((Digest[]){first, second}, 2 * sizeof(Digest)) : (Digest){0};
}

Digest digest_of_bytes(const void *bytes, size_t size) {
    return digest_of_pieces(&(struct iovec){(void *)bytes, size}, 1, 0);
}

typedef struct {
    const struct iovec *piece;
    size_t offset;
} Place;

Digest digest_of_pieces(const struct iovec *pieces, size_t count, size_t skipped_bytes) {
    Place *starts = NULL;
    size_t blocks = 0, total = 0;
    for (const struct iovec *piece = pieces; piece < pieces + count; total += piece++->iov_len)
        while (skipped_bytes + blocks * BLOCK < total + piece->iov_len)
            APPEND(starts, blocks, (Place){piece, skipped_bytes + blocks * BLOCK - total});
    Digest *digests = NEW_ARRAY(Digest, blocks);
#pragma omp parallel for schedule(dynamic, 4) if (blocks >= LEAST_BLOCKS_FOR_THREADS)
    for (size_t block = 0; block < blocks; block++)
        digests[block] = SIMD(digest_block)(starts[block].piece, starts[block].offset,
                                            block_size(block, total - skipped_bytes));
    Digest whole = hash(digests, blocks * sizeof *digests);
    memory_free(digests);
    memory_free(starts);
    return whole;
}

Digest digest_of_file(int descriptor, size_t skipped_bytes) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || (size_t)status.st_size < skipped_bytes)
        return (Digest){0};
    size_t size = (size_t)status.st_size - skipped_bytes, blocks = block_count(size);
    Digest *digests = NEW_ARRAY(Digest, blocks);
    bool readable = true;
#pragma omp parallel reduction(&& : readable) if (blocks >= LEAST_BLOCKS_FOR_THREADS)
    {
        char *bytes = memory_allocate(BLOCK);
#pragma omp for schedule(dynamic, 4)
        for (size_t block = 0; block < blocks; block++) {
            size_t length = block_size(block, size);
            readable = readable && pread(descriptor, bytes, length, (off_t)(skipped_bytes + block * BLOCK)) ==
                                       (ssize_t)length;
            if (readable)
                digests[block] = hash(bytes, length);
        }
        memory_free(bytes);
    }
    Digest whole = readable ? hash(digests, blocks * sizeof *digests) : (Digest){0};
    memory_free(digests);
    return whole;
}
