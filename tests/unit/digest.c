// The same bytes have one digest however they are held, and any change gives another.
#include "kernels/digest.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "unit/unit.h"

static void bytes_pieces_and_files_agree(void **state) {
    (void)state;
    enum { SKIPPED = 37, MOST = 3 << 19 };
    char *bytes = memory_allocate(SKIPPED + MOST);
    uint32_t seed = 1;
    for (int index = 0; index < SKIPPED + MOST; index++)
        bytes[index] = (char)(100 * random_unit(&seed));
    const size_t sizes[] = {0, 5, 128 << 10, MOST - 1};
    for (const size_t *size = sizes; size < sizes + COUNT_OF(sizes); size++) {
        Digest expected = digest_of_bytes(bytes + SKIPPED, *size);
        size_t cut = SKIPPED + *size / 3;
        struct iovec pieces[] = {
            {bytes, 7}, {bytes + 7, cut - 7}, {bytes, 0}, {bytes + cut, SKIPPED + *size - cut}};
        int file = memfd_create("digest", 0);
        assert_int_equal(write(file, bytes, SKIPPED + *size), SKIPPED + *size);
        FOR_EACH_SIMD_SET {
            Digest others[] = {digest_of_pieces(pieces, COUNT_OF(pieces), SKIPPED),
                               digest_of_file(file, SKIPPED)};
            assert_memory_equal(&others[0], &expected, sizeof expected);
            assert_memory_equal(&others[1], &expected, sizeof expected);
        }
        close(file);
        bytes[SKIPPED + *size / 2] ^= 1;
        assert_int_equal(digest_of_bytes(bytes + SKIPPED, *size).low == expected.low, *size == 0);
    }
    memory_free(bytes);
}

static void the_unknown_stays_unknown(void **state) {
    (void)state;
    assert_false(digest_is_known(digest_join(digest_of_text("a"), digest_of_file(-1, 0))));
    assert_true(digest_is_known(digest_join(digest_of_text("a"), digest_of_text(""))));
}

RUN_UNIT_TESTS(cmocka_unit_test(bytes_pieces_and_files_agree), cmocka_unit_test(the_unknown_stays_unknown))
