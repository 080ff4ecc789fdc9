#include "unit.h"

#include <string.h>

#include "base/memory.h"
#include "base/threads.h"
#include "job/history.h"
#include "png/png.h"

typedef enum { NOISE, SMOOTH, FLAT, TILES, STRIPES, PICTURE_COUNT } Picture;

// Between them, the pictures bring out every row filter, and bands with and without runs.
static float picture_value(Picture picture, int x, int y, int channel, uint32_t *seed) {
    uint32_t tile_seed = (uint32_t)(x % 37 * 7919 + y * 104729 + channel) * 2654435761U;
    uint32_t stripe_seed = (uint32_t)(x * 7919 + channel) * 2654435761U;
    const float values[] = {
        [NOISE] = random_unit(seed),
        [SMOOTH] = 0.5f + 0.45f * sinf((float)x * 0.11f + (float)channel) * cosf((float)y * 0.07f),
        [FLAT] = 0.25f * (float)channel,
        [TILES] = random_unit(&tile_seed),
        [STRIPES] = random_unit(&stripe_seed),
    };
    return values[picture];
}

static void paint(Plane planes[4], const PngFormat *format, Picture picture) {
    uint32_t seed = 1;
    planes_new(planes, 4, format->width, format->height, 0);
    for (int channel = 0; channel < format->channel_count; channel++)
        for (int y = 0; y < format->height; y++)
            for (int x = 0; x < format->width; x++)
                plane_row(&planes[channel], y)[x] = picture_value(picture, x, y, channel, &seed);
}

static Frame *round_trip(const PngFormat *format, const Plane *planes) {
    size_t size;
    void *bytes = png_encode(format, planes, &size);
    Frame *frame = frame_new("test");
    Error error;
    if (!png_decode(bytes, size, frame, &error))
        fail_msg("%s", error.message);
    memory_free(bytes);
    return frame;
}

static const float *decoded_row(const Frame *frame, int channel, int y) {
    return (const float *)channel_row(part_find_channel(frame->parts[0], (char[]){"RGBA"[channel], 0}), y);
}

static void check_round_trip(PngFormat format, Picture picture) {
    Plane planes[4];
    paint(planes, &format, picture);
    Frame *frame = round_trip(&format, planes);
    assert_int_equal(frame->parts[0]->channel_count, max_int(format.channel_count, 3));
    for (int channel = 0; channel < frame->parts[0]->channel_count; channel++) {
        for (int y = 0; y < format.height; y++) {
            const float *row = decoded_row(frame, channel, y);
            for (int x = 0; x < format.width; x++)
                assert_near(row[x], plane_row(&planes[channel % format.channel_count], y)[x],
                            0.51 / ((1 << format.bits) - 1));
        }
    }
    frame_free(frame);
    planes_free(planes, 4);
}

static void libpng_reads_back_every_layout(void **state) {
    (void)state;
    FOR_EACH_SIMD_SET
    for (int bits = 8; bits <= 16; bits += 8) {
        for (int count = 1; count <= 4; count += count == 1 ? 2 : 1) {
            for (Picture picture = 0; picture < PICTURE_COUNT; picture++) {
                check_round_trip((PngFormat){1, 1, count, bits}, picture);
                check_round_trip((PngFormat){131, 19, count, bits}, picture);
            }
        }
    }
}

static void bands_join_up(void **state) {
    (void)state;
    for (Picture picture = 0; picture < PICTURE_COUNT; picture++)
        check_round_trip((PngFormat){701, 67, 4, 16}, picture);
}

static void bytes_do_not_depend_on_threads(void **state) {
    (void)state;
    PngFormat format = {701, 67, 4, 16};
    Plane planes[4];
    paint(planes, &format, SMOOTH);
    size_t sizes[2];
    void *bytes[2];
    for (int run = 0; run < 2; run++) {
        threads_configure(1 + 2 * run);
        bytes[run] = png_encode(&format, planes, &sizes[run]);
    }
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    memory_free(bytes[0]);
    memory_free(bytes[1]);
    planes_free(planes, 4);
}

static void bad_values_are_clamped_and_history_returns(void **state) {
    (void)state;
    Plane plane = plane_filled(4, 1, 0, 0);
    memcpy(plane.pixels, (float[]){-1, NAN, 7, INFINITY}, 4 * sizeof(float));
    Frame *frame = round_trip(&(PngFormat){4, 1, 1, 8, .history = "coc\ntonemap --lut é.cube"}, &plane);
    assert_memory_equal(decoded_row(frame, 0, 0), ((float[]){0, 0, 1, 1}), 4 * sizeof(float));
    assert_string_equal(attributes_string(&frame->parts[0]->attributes, HISTORY_ATTRIBUTE),
                        "coc\ntonemap --lut é.cube");
    frame_free(frame);
    plane_free(&plane);
}

static void cut_and_oversize_files_are_refused(void **state) {
    (void)state;
    Plane plane = plane_filled(512, 512, 0, 0);
    size_t size;
    void *bytes = png_encode(&(PngFormat){512, 512, 1, 8}, &plane, &size);
    Frame *frame = frame_new("test");
    Error error;
    for (size_t cut = 0; cut < size; cut += 29) {
        assert_false(png_decode(bytes, cut, frame, &error));
        assert_non_null(strstr(error.message, "cut short"));
    }
    memory_set_limit(1 << 20);
    assert_false(png_decode(bytes, size, frame, &error));
    assert_non_null(strstr(error.message, "512x512"));
    memory_set_limit(0);
    assert_int_equal(frame->part_count, 0);
    frame_free(frame);
    memory_free(bytes);
    plane_free(&plane);
}

RUN_UNIT_TESTS(cmocka_unit_test(libpng_reads_back_every_layout), cmocka_unit_test(bands_join_up),
               cmocka_unit_test(bytes_do_not_depend_on_threads),
               cmocka_unit_test(bad_values_are_clamped_and_history_returns),
               cmocka_unit_test(cut_and_oversize_files_are_refused))
