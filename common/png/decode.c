#include "png/png.h"

#include <png.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

// Deflate's best ratio. A header that promises more than this belongs to a damaged file.
enum { MOST_EXPANSION = 1032 };

typedef struct {
    const unsigned char *bytes;
    size_t left;
    unsigned char *samples; // interleaved and big-endian
    Error *error;
} Decoder;

static void read_bytes(png_structp png, png_bytep to, size_t count) {
    Decoder *decoder = png_get_io_ptr(png);
    if (count > decoder->left)
        png_error(png, "it is cut short");
    memcpy(to, decoder->bytes, count);
    decoder->bytes += count;
    decoder->left -= count;
}

static _Noreturn void report_error(png_structp png, png_const_charp message) {
    Decoder *decoder = png_get_error_ptr(png);
    error_set(decoder->error, "is not a readable PNG file: %s", message);
    png_longjmp(png, 1);
}

// Warnings concern ancillary chunks, which change no sample.
static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png;
    (void)message;
}

static bool size_is_allowed(png_structp png, png_infop info, const Decoder *decoder) {
    unsigned width = png_get_image_width(png, info), height = png_get_image_height(png, info);
    if (width > LIMIT_SIDE || height > LIMIT_SIDE)
        return error_set(decoder->error, "is %ux%u pixels, over the limit of %d a side", width, height,
                         LIMIT_SIDE);
    char what[64];
    snprintf(what, sizeof what, "a %ux%u picture", width, height);
    if (!memory_admits((double)width * height * 4 * (sizeof(float) + sizeof(uint16_t)), what, decoder->error))
        return false;
    if (png_get_rowbytes(png, info) * height / MOST_EXPANSION > decoder->left)
        png_error(png, "it is cut short");
    return true;
}

static bool read_samples(png_structp png, png_infop info, Decoder *decoder) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, decoder, read_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    if (!size_is_allowed(png, info, decoder))
        return false;
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info), height = png_get_image_height(png, info);
    decoder->samples = memory_allocate(row_bytes * height);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, decoder->samples + y * row_bytes, NULL);
    png_read_end(png, info);
    return true;
}

static void unpack_row(const unsigned char *samples, int stride, bool wide, int width, float *values) {
    // A byte taken twice is the same fraction of 65535.
    const unsigned char *low_bytes = samples + wide;
#pragma omp simd
    for (int x = 0; x < width; x++)
        values[x] = (float)(samples[x * stride] << 8 | low_bytes[x * stride]) / 65535;
}

static void add_part(png_structp png, png_infop info, const unsigned char *samples, Frame *frame) {
    static const char *const names[] = {"R", "G", "B", "A"};
    Box window = {0, 0, (int)png_get_image_width(png, info), (int)png_get_image_height(png, info)};
    Part *part = frame_add_part(frame, window, window);
    int count = min_int(png_get_channels(png, info), COUNT_OF(names));
    int sample_bytes = png_get_bit_depth(png, info) / 8;
    size_t row_bytes = png_get_rowbytes(png, info);
    Channel *channels[4];
    for (int index = 0; index < count; index++)
        channels[index] = part_add_channel(part, names[index], PIXEL_FLOAT);
#pragma omp parallel for if (row_bytes * window.height > 1 << 16)
    for (int y = 0; y < window.height; y++)
        for (int index = 0; index < count; index++)
            unpack_row(samples + y * row_bytes + index * sample_bytes, count * sample_bytes,
                       sample_bytes == 2, window.width, (float *)channel_row(channels[index], y));

    png_textp texts = NULL;
    int text_count = png_get_text(png, info, &texts, NULL);
    for (int index = 0; index < text_count; index++)
        if (strcmp(texts[index].key, HISTORY_ATTRIBUTE) == 0 && texts[index].text)
            attributes_set_string(&part->attributes, HISTORY_ATTRIBUTE, texts[index].text);
}

bool png_decode(const void *bytes, size_t size, Frame *frame, Error *error) {
    Decoder decoder = {.bytes = bytes, .left = size, .error = error};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &decoder, report_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    bool done = info ? read_samples(png, info, &decoder) : error_set(error, "libpng cannot start");
    if (done) {
        add_part(png, info, decoder.samples, frame);
        frame->format = FORMAT_PNG;
    }
    memory_free(decoder.samples);
    png_destroy_read_struct(&png, &info, NULL);
    return done;
}
