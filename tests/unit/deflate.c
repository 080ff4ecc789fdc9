// Pieces join into a stream that another library reads, and depend on nothing but their bytes.
#include "kernels/deflate.h"

#include <libdeflate.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "unit/unit.h"

// `values` is how many different bytes there are.
static uint8_t *noise(size_t size, int values, uint32_t seed) {
    uint8_t *bytes = memory_allocate(size);
    for (size_t index = 0; index < size; index++)
        bytes[index] = (uint8_t)((float)values * random_unit(&seed));
    return bytes;
}

static void check_two_pieces(Deflater *deflater, size_t size, int values) {
    uint8_t *bytes = noise(2 * size, values, 1), *back = memory_allocate(2 * size);
    uint8_t *packed = memory_allocate(ZLIB_OPENING_SIZE + 2 * deflate_bound(size) + ZLIB_CLOSING_SIZE);
    size_t done = ZLIB_OPENING_SIZE;
    zlib_open(packed);
    for (size_t piece = 0; piece < 2; piece++)
        done += deflate_piece(deflater, bytes + piece * size, size, packed + done);
    zlib_close(packed + done, libdeflate_adler32(1, bytes, 2 * size));
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    assert_int_equal(
        libdeflate_zlib_decompress(inflater, packed, done + ZLIB_CLOSING_SIZE, back, 2 * size, NULL),
        LIBDEFLATE_SUCCESS);
    assert_memory_equal(back, bytes, 2 * size);
    assert_true(values > 3 || done < size + 200);
    libdeflate_free_decompressor(inflater);
    memory_free(packed);
    memory_free(back);
    memory_free(bytes);
}

static void pieces_of_any_size_join_up(void **state) {
    (void)state;
    const size_t sizes[] = {0, 1, 2, 9, 300, 4001, 65536, 700001};
    Deflater deflater = {0};
    for (const size_t *size = sizes; size < sizes + COUNT_OF(sizes); size++)
        for (int index = 0; index < 3; index++)
            check_two_pieces(&deflater, *size, (int[]){1, 3, 256}[index]);
    deflater_free(&deflater);
}

static void a_piece_depends_on_neither_addresses_nor_earlier_work(void **state) {
    (void)state;
    enum { SIZE = 4000, PLACES = 64, INPUTS = 100 };
    Deflater deflaters[PLACES] = {0};
    uint8_t *first = memory_allocate(deflate_bound(SIZE)), *packed = memory_allocate(deflate_bound(SIZE));
    for (uint32_t seed = 1; seed <= INPUTS; seed++) {
        uint8_t *bytes = noise(SIZE, 3, seed);
        Deflater fresh = {0};
        size_t size = deflate_piece(&fresh, bytes, SIZE, first);
        for (int place = 0; place < PLACES; place++) {
            assert_int_equal(deflate_piece(&deflaters[place], bytes, SIZE, packed), size);
            assert_memory_equal(packed, first, size);
        }
        deflater_free(&fresh);
        memory_free(bytes);
    }
    for (int place = 0; place < PLACES; place++)
        deflater_free(&deflaters[place]);
    memory_free(first);
    memory_free(packed);
}

RUN_UNIT_TESTS(cmocka_unit_test(pieces_of_any_size_join_up),
               cmocka_unit_test(a_piece_depends_on_neither_addresses_nor_earlier_work))
