// EXR files, checked against themselves and against tinyexr's own loader and writer.
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tinyexr.h>
#include <unistd.h>

#include "base/memory.h"
#include "exr/exr.h"
#include "job/stream.h"
#include "kernels/convert.h"
#include "renderers/roles.h"

typedef struct {
    char *bytes;
    size_t size;
} File;

static const Box windows[] = {{0, 0, 1, 1}, {-3, -40, 2, 33}, {5, 7, 67, 35}};

// Runs of equal values, so that every codec has something to pack, between stretches of noise.
static void add_channel(Part *part, const char *name, PixelType type, uint32_t *seed) {
    const Channel *channel = part_add_channel(part, name, type);
    Box window = part->data_window;
    float value = 1;
    for (int y = window.y; y < window.y + window.height; y++) {
        for (int x = window.x; x < window.x + window.width; x++) {
            if (y % 8 == 0 || x % 16 == 0)
                value = 100 + random_unit(seed);
            channel_write_row(channel, x, y, 1, &value);
        }
    }
}

static Part *add_part(Frame *frame, Box window) {
    uint32_t seed = 1;
    Part *part = frame_add_part(frame, window, (Box){0, 0, 64, 32});
    add_channel(part, "G", PIXEL_HALF, &seed);
    add_channel(part, "R", PIXEL_HALF, &seed);
    add_channel(part, "Z", PIXEL_FLOAT, &seed);
    add_channel(part, "id", PIXEL_UINT, &seed);
    return part;
}

static Frame *new_frame(Box window) {
    Frame *frame = frame_new("test");
    add_part(frame, window);
    return frame;
}

static File encode(Frame *frame, Compression compression) {
    ExrEncoding encoding = exr_encode(frame, (ExrStorage){compression, channel_is_color});
    File file = {memory_allocate(0)};
    for (const struct iovec *piece = encoding.pieces; piece < encoding.pieces + encoding.piece_count;
         piece++) {
        file.bytes = memory_resize(file.bytes, file.size + piece->iov_len);
        memcpy(file.bytes + file.size, piece->iov_base, piece->iov_len);
        file.size += piece->iov_len;
    }
    exr_encoding_free(&encoding);
    return file;
}

// NULL, with the error set, for a file that is refused.
static Frame *decode(File file, Error *error) {
    Stream stream = {memfd_create("test", 0)};
    assert_int_equal(pwrite(stream.descriptor, file.bytes, file.size, 0), file.size);
    Frame *frame = frame_new("test");
    bool good = stream_read(&stream, frame, error);
    assert_false(good && stream_has_more(&stream, 0));
    stream_close(&stream);
    close(stream.descriptor);
    if (!good)
        frame_free(frame);
    return good ? frame : NULL;
}

static Frame *round_trip(Frame *frame, Compression compression) {
    Error error;
    File file = encode(frame, compression);
    Frame *back = decode(file, &error);
    if (!back)
        fail_msg("%s: %s", compression_names[compression], error.message);
    memory_free(file.bytes);
    return back;
}

static size_t row_size(const Channel *channel) {
    return pixel_size(channel->type) * (size_t)channel->window.width;
}

static bool same_channel(const Part *part, const Part *other_part, const char *name) {
    const Channel *channel = part_find_channel(part, name), *other = part_find_channel(other_part, name);
    bool same = other && channel->type == other->type && box_equal(channel->window, other->window);
    for (int y = channel->window.y; same && y < channel->window.y + channel->window.height; y++)
        same = memcmp(channel_row(channel, y), channel_row(other, y), row_size(channel)) == 0;
    return same;
}

static void assert_same_part(const Part *part, const Part *other) {
    assert_int_equal(part->channel_count, other->channel_count);
    for (int index = 0; index < part->channel_count; index++)
        assert_true(same_channel(part, other, part->channels[index]->name));
}

static void parts_windows_and_attributes_survive_lossless_codecs(void **state) {
    (void)state;
    enum { ATTRIBUTES = 200 }; // tinyexr alone would keep 128
    Frame *frame = frame_new("test");
    for (int index = 0; index < COUNT_OF(windows); index++)
        add_part(frame, windows[index]);
    char name[64];
    for (int index = 0; index < ATTRIBUTES; index++) {
        snprintf(name, sizeof name, "a name of more than thirty-one letters %d", index);
        attributes_set(&frame->parts[1]->attributes, name, "unheardOf", &index, sizeof index);
    }
    FOR_EACH_SIMD_SET for (Compression codec = COMPRESSION_NONE; codec <= COMPRESSION_PIZ; codec++) {
        Frame *back = round_trip(frame, codec);
        assert_int_equal(back->part_count, frame->part_count);
        for (int index = 0; index < frame->part_count; index++) {
            assert_same_part(frame->parts[index], back->parts[index]);
            assert_true(box_equal(back->parts[index]->display_window, frame->parts[index]->display_window));
        }
        int value = 0;
        assert_true(attributes_get(&back->parts[1]->attributes, name, "unheardOf", &value, sizeof value));
        assert_int_equal(value, ATTRIBUTES - 1);
        frame_free(back);
    }
    frame_free(frame);
}

static void tinyexr_loads_what_is_written(void **state) {
    (void)state;
    Frame *frame = new_frame(windows[2]);
    const Part *part = frame->parts[0];
    for (Compression codec = COMPRESSION_NONE; codec <= COMPRESSION_PIZ; codec++) {
        File file = encode(frame, codec);
        const unsigned char *bytes = (unsigned char *)file.bytes;
        EXRVersion version;
        EXRHeader header = {0};
        EXRImage image = {0};
        assert_int_equal(ParseEXRVersionFromMemory(&version, bytes, file.size), TINYEXR_SUCCESS);
        assert_int_equal(ParseEXRHeaderFromMemory(&header, &version, bytes, file.size, NULL),
                         TINYEXR_SUCCESS);
        assert_int_equal(LoadEXRImageFromMemory(&image, &header, bytes, file.size, NULL), TINYEXR_SUCCESS);
        assert_int_equal(header.compression_type, codec);
        assert_int_equal(image.num_channels, part->channel_count);
        for (int index = 0; index < image.num_channels; index++) {
            const Channel *channel = part_find_channel(part, header.channels[index].name);
            assert_memory_equal(image.images[index], channel->pixels,
                                row_size(channel) * (size_t)channel->window.height);
        }
        FreeEXRImage(&image);
        FreeEXRHeader(&header);
        memory_free(file.bytes);
    }
    frame_free(frame);
}

static void what_tinyexr_writes_is_read(void **state) {
    (void)state;
    enum { CHANNELS = 4 };
    Frame *frame = new_frame((Box){0, 0, 67, 35});
    EXRChannelInfo channels[CHANNELS] = {0};
    int types[CHANNELS];
    unsigned char *planes[CHANNELS], *bytes;
    for (int index = 0; index < CHANNELS; index++) {
        const Channel *channel = frame->parts[0]->channels[index];
        snprintf(channels[index].name, sizeof channels[index].name, "%s", channel->name);
        types[index] = (int)channel->type;
        planes[index] = (unsigned char *)channel->pixels;
    }
    EXRImage image = {.images = planes, .width = 67, .height = 35, .num_channels = CHANNELS};
    for (int codec = COMPRESSION_NONE; codec <= COMPRESSION_PIZ; codec++) {
        EXRHeader header = {.num_channels = CHANNELS,
                            .channels = channels,
                            .pixel_types = types,
                            .requested_pixel_types = types,
                            .compression_type = codec};
        size_t size = SaveEXRImageToMemory(&image, &header, &bytes, NULL);
        Error error;
        Frame *back = decode((File){(char *)bytes, size}, &error);
        assert_non_null(back);
        assert_same_part(frame->parts[0], back->parts[0]);
        frame_free(back);
        free(bytes);
    }
    frame_free(frame);
}

static void lossy_codecs_change_only_colour(void **state) {
    (void)state;
    uint32_t seed = 2;
    Frame *frame = frame_new("test");
    Part *color = frame_add_part(frame, windows[2], (Box){0, 0, 64, 32}), *data = add_part(frame, windows[2]);
    attributes_set_string(&color->attributes, "name", "rgba");
    add_channel(color, "R", PIXEL_FLOAT, &seed);
    add_channel(color, "G", PIXEL_HALF, &seed);
    add_channel(data, "N.Y", PIXEL_HALF, &seed);
    add_channel(data, "CryptoObject00.r", PIXEL_FLOAT, &seed);
    for (Compression codec = COMPRESSION_PXR24; codec < COMPRESSION_COUNT; codec++) {
        Frame *back = round_trip(frame, codec);
        assert_false(same_channel(color, back->parts[0], "R") && same_channel(color, back->parts[0], "G"));
        float value;
        channel_read_row(part_find_channel(back->parts[0], "R"), 20, 20, 1, 0, &value);
        assert_near(value, 100.5, 2);
        assert_same_part(data, back->parts[1]);
        frame_free(back);
    }
    frame_free(frame);
}

// PIZ is read by OpenEXR, which insists that the parts agree.
static void parts_with_other_primaries_stay_valid(void **state) {
    (void)state;
    Frame *frame = new_frame(windows[1]);
    const float primaries[8] = {0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f};
    attributes_set(&add_part(frame, windows[1])->attributes, "chromaticities", "chromaticities", primaries,
                   sizeof primaries);
    Frame *back = round_trip(frame, COMPRESSION_PIZ);
    assert_non_null(attributes_find(&back->parts[1]->attributes, "postlens/chromaticities"));
    frame_free(back);
    frame_free(frame);
}

static void a_file_cut_anywhere_is_refused(void **state) {
    (void)state;
    Frame *frame = new_frame(windows[1]);
    File file = encode(frame, COMPRESSION_ZIP);
    for (size_t size = 1; size < file.size; size++) {
        Error error;
        assert_null(decode((File){file.bytes, size}, &error));
        assert_non_null(strstr(error.message, "cut short"));
    }
    memory_free(file.bytes);
    frame_free(frame);
}

static void damage_inside_a_zip_chunk_is_found(void **state) {
    (void)state;
    Frame *frame = new_frame(windows[2]);
    File file = encode(frame, COMPRESSION_ZIP);
    file.bytes[file.size - 20] ^= 1;
    Error error;
    assert_null(decode(file, &error));
    assert_non_null(strstr(error.message, "damaged at chunk 3 of 3"));
    memory_free(file.bytes);
    frame_free(frame);
}

RUN_UNIT_TESTS(cmocka_unit_test(parts_windows_and_attributes_survive_lossless_codecs),
               cmocka_unit_test(tinyexr_loads_what_is_written), cmocka_unit_test(what_tinyexr_writes_is_read),
               cmocka_unit_test(lossy_codecs_change_only_colour),
               cmocka_unit_test(parts_with_other_primaries_stay_valid),
               cmocka_unit_test(a_file_cut_anywhere_is_refused),
               cmocka_unit_test(damage_inside_a_zip_chunk_is_found))
