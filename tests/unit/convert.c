// Stored pixel types, and ZIP's byte planes, on every instruction set.
#include "unit.h"

#include <string.h>

#include "kernels/byte_planes.h"
#include "kernels/convert.h"

enum { HALVES = 1 << 16, LARGEST_HALF = 0x7bff, HALF_INFINITY = 0x7c00, HALF_SIGN = 0x8000 };

// From the format's definition: a sign, five bits of exponent and ten of fraction.
static float value_of(int half) {
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? ldexpf((float)(1024 + fraction), exponent - 25)
                                : ldexpf((float)fraction, -24);
    return half & HALF_SIGN ? -size : size;
}

static int half_of(float value) {
    uint16_t half;
    SIMD(floats_to_stored)(&value, PIXEL_HALF, &half, 1);
    return half;
}

static void every_half_converts_exactly_both_ways(void **state) {
    (void)state;
    static uint16_t halves[HALVES], back[HALVES];
    static float values[HALVES];
    for (int half = 0; half < HALVES; half++)
        halves[half] = (uint16_t)half;
    FOR_EACH_SIMD_SET {
        SIMD(floats_from_stored)(halves, PIXEL_HALF, values, HALVES);
        SIMD(floats_to_stored)(values, PIXEL_HALF, back, HALVES);
        for (int half = 0; half < HALVES; half++) {
            if (isnan(value_of(half)))
                assert_true(isnan(values[half]) && isnan(value_of(back[half])));
            else
                assert_true(values[half] == value_of(half) && back[half] == half);
        }
    }
}

static void floats_round_to_the_nearest_even_half(void **state) {
    (void)state;
    FOR_EACH_SIMD_SET {
        for (int half = 0; half < LARGEST_HALF; half++) {
            float middle = (value_of(half) + value_of(half + 1)) / 2;
            assert_int_equal(half_of(nextafterf(middle, 0)), half);
            assert_int_equal(half_of(middle), half + (half & 1));
            assert_int_equal(half_of(-nextafterf(middle, INFINITY)), (half + 1) | HALF_SIGN);
        }
        assert_int_equal(half_of(65520), LARGEST_HALF);
        assert_int_equal(half_of(-3e38f), LARGEST_HALF | HALF_SIGN);
        assert_int_equal(half_of(INFINITY), HALF_INFINITY);
    }
}

static void whole_numbers_survive_as_uint(void **state) {
    (void)state;
    const float values[] = {0, 2.6f, 8388609, 16777215, -4, NAN, 1e20f};
    const uint32_t expected[] = {0, 3, 8388609, 16777215, 0, 0, 0xffffff00};
    uint32_t stored[COUNT_OF(values)];
    FOR_EACH_SIMD_SET {
        SIMD(floats_to_stored)(values, PIXEL_UINT, stored, COUNT_OF(values));
        assert_memory_equal(stored, expected, sizeof expected);
    }
}

static void rows_read_past_the_window_and_write_only_their_own_pixels(void **state) {
    (void)state;
    enum { WIDTH = 37, OUTSIDE = -1 };
    float values[WIDTH], back[WIDTH + 4];
    for (int x = 0; x < WIDTH; x++)
        values[x] = (float)x + 1;
    Frame *frame = frame_new("test");
    Part *part = frame_add_part(frame, (Box){-5, 3, WIDTH, 1}, (Box){0, 0, 8, 8});
    FOR_EACH_SIMD_SET for (PixelType type = PIXEL_UINT; type <= PIXEL_FLOAT; type++) {
        const Channel *channel = part_add_channel(part, "Y", type);
        for (int count = 0; count <= WIDTH; count++) {
            memset(channel->pixels, 0, channel->row_bytes);
            channel_write_row(channel, -5, 3, count, values);
            channel_read_row(channel, -7, 3, WIDTH + 4, OUTSIDE, back);
            for (int x = -2; x < WIDTH + 2; x++)
                assert_near(back[x + 2], x < 0 || x >= WIDTH ? OUTSIDE : x < count ? values[x] : 0, 0);
        }
    }
    frame_free(frame);
}

static void byte_differences_match_their_definition(void **state) {
    (void)state;
    uint8_t bytes[70], changed[sizeof bytes];
    uint32_t seed = 1;
    for (size_t index = 0; index < sizeof bytes; index++)
        bytes[index] = (uint8_t)(256 * random_unit(&seed));
    FOR_EACH_SIMD_SET for (size_t count = 1; count <= sizeof bytes; count++) {
        memcpy(changed, bytes, sizeof bytes);
        SIMD(bytes_to_differences)(changed, count);
        for (size_t index = 1; index < count; index++)
            assert_int_equal(changed[index], (uint8_t)(bytes[index] - bytes[index - 1] + 128));
        uint8_t middle = SIMD(bytes_skip_differences)(changed, count / 2, BYTE_BIAS);
        assert_int_equal(SIMD(bytes_from_differences)(changed, count / 2, BYTE_BIAS), middle);
        SIMD(bytes_from_differences)(changed + count / 2, count - count / 2, middle);
        assert_memory_equal(changed, bytes, sizeof bytes);
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(every_half_converts_exactly_both_ways),
               cmocka_unit_test(floats_round_to_the_nearest_even_half),
               cmocka_unit_test(whole_numbers_survive_as_uint),
               cmocka_unit_test(rows_read_past_the_window_and_write_only_their_own_pixels),
               cmocka_unit_test(byte_differences_match_their_definition))
