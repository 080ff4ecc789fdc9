// libpng writes the header. It filters and deflates on one thread, so the pixels are done here: in bands
// of a fixed size, each a run of whole deflate blocks in an IDAT chunk of its own.
#include "png/png.h"

#include <libdeflate.h>
#include <math.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "kernels/deflate.h"
#include "png/rows.h"

enum {
    BAND_BYTES = 1 << 17, // fits a core's cache, and a 1080p frame has about fifty
    LEAST_BAND_ROWS = 8,  // since a band's first row cannot be predicted from above
    CHUNK_HEAD = 8,       // length and type
    CHUNK_FRAME = 12,     // and the checksum
};

typedef struct {
    Buffer chunk;
    size_t offset; // in the file
    size_t filtered_size;
    uint32_t adler;
} Band;

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    buffer_append(png_get_io_ptr(png), bytes, size);
}

static _Noreturn void report_error(png_structp png, png_const_charp message) {
    (void)png;
    fail("cannot make a PNG: %s", message);
}

// For readers that know no cICP chunk. Nothing older can describe PQ.
static void set_older_color_chunks(png_structp png, png_infop info, DisplayKind kind) {
    const Display *display = &displays[kind];
    const Primaries *primaries = display->primaries;
    if (kind == DISPLAY_SRGB) {
        png_set_sRGB_gAMA_and_cHRM(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    } else if (display->transfer != TRANSFER_PQ) {
        png_set_gAMA(png, info, display->transfer == TRANSFER_SRGB ? 1 / 2.2 : 1 / 2.4);
        png_set_cHRM(png, info, primaries->white.x, primaries->white.y, primaries->red.x, primaries->red.y,
                     primaries->green.x, primaries->green.y, primaries->blue.x, primaries->blue.y);
    }
}

static Buffer encode_header(const PngFormat *format) {
    Buffer header = {0};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, report_error, NULL);
    png_infop info = png_create_info_struct(png);
    if (!info)
        report_error(png, "libpng cannot start");
    png_set_write_fn(png, &header, write_bytes, NULL);
    int type = (format->channel_count > 1 ? PNG_COLOR_MASK_COLOR : 0) |
               (format->channel_count == 4 ? PNG_COLOR_MASK_ALPHA : 0);
    png_set_IHDR(png, info, format->width, format->height, format->bits, type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!format->is_data)
        set_older_color_chunks(png, info, format->display);
    if (format->pixel_aspect > 0 && format->pixel_aspect != 1) {
        enum { DENSITY = 10000 }; // pixels per unit across; only the ratio counts
        png_set_pHYs(png, info, DENSITY, lrintf(clamp_float(format->pixel_aspect, 1e-3f, 1e3f) * DENSITY),
                     PNG_RESOLUTION_UNKNOWN);
    }
    if (format->history && *format->history) {
        png_text text = {.compression = PNG_ITXT_COMPRESSION_NONE,
                         .key = HISTORY_ATTRIBUTE,
                         .text = (char *)format->history};
        png_set_text(png, info, &text, 1);
    }
    png_write_info(png, info);
    if (!format->is_data) {
        const Display *display = &displays[format->display];
        const png_byte codes[] = {display->primaries_code, display->transfer_code, 0, 1}; // RGB, full range
        png_write_chunk(png, (png_const_bytep) "cICP", codes, sizeof codes);
    }
    png_byte zlib_header[ZLIB_OPENING_SIZE];
    zlib_open(zlib_header);
    png_write_chunk(png, (png_const_bytep) "IDAT", zlib_header, sizeof zlib_header);
    png_destroy_write_struct(&png, &info);
    return header;
}

// Frames the `size` bytes at chunk + CHUNK_HEAD, and returns the chunk's size.
static size_t close_chunk(uint8_t *chunk, const char type[4], size_t size) {
    png_save_uint_32(chunk, (png_uint_32)size);
    memcpy(chunk + 4, type, 4);
    png_save_uint_32(chunk + CHUNK_HEAD + size, libdeflate_crc32(0, chunk + 4, size + 4));
    return size + CHUNK_FRAME;
}

static int row_size(const PngFormat *format) {
    return format->width * format->channel_count * format->bits / 8;
}

static Buffer filter_band(const PngFormat *format, PngRowMaker *make_row, const void *context, int top,
                          int count) {
    int size = row_size(format), stride = round_up(size, 64) + 2 * PNG_ROW_MARGIN;
    Buffer filtered = {.size = (size_t)(size + 1) * count};
    filtered.bytes = memory_allocate(filtered.size + PNG_ROW_MARGIN);
    uint8_t *samples = memory_zeroed(2 * (size_t)stride);
    Plane values = plane_filled(format->width, 4, 0, 0);
    float *const rows[] = {plane_row(&values, 0), plane_row(&values, 1), plane_row(&values, 2),
                           plane_row(&values, 3)};
    const uint8_t *above = NULL;
    for (int y = 0; y < count; y++) {
        uint8_t *row = samples + y % 2 * stride + PNG_ROW_MARGIN;
        make_row(context, top + y, rows);
        SIMD(png_pack_row)(rows, format->channel_count, format->bits, format->width, row);
        SIMD(png_filter_row)(row, above, size, size / format->width, filtered.bytes + (size_t)y * (size + 1));
        above = row;
    }
    plane_free(&values);
    memory_free(samples);
    return filtered;
}

static Band compress_band(Deflater *deflater, Buffer filtered) {
    uint8_t *chunk = memory_allocate(deflate_bound(filtered.size) + CHUNK_FRAME);
    size_t size = close_chunk(chunk, "IDAT",
                              deflate_piece(deflater, filtered.bytes, filtered.size, chunk + CHUNK_HEAD));
    Band band = {.chunk = {memory_copy(chunk, size), size},
                 .filtered_size = filtered.size,
                 .adler = libdeflate_adler32(1, filtered.bytes, filtered.size)};
    memory_free(chunk);
    return band;
}

// The end of the stream, then of the file.
static Buffer encode_trailer(uint32_t adler) {
    uint8_t chunks[2 * CHUNK_FRAME + ZLIB_CLOSING_SIZE];
    zlib_close(chunks + CHUNK_HEAD, adler);
    close_chunk(chunks + close_chunk(chunks, "IDAT", ZLIB_CLOSING_SIZE), "IEND", 0);
    return (Buffer){memory_copy(chunks, sizeof chunks), sizeof chunks};
}

void *png_encode_rows(const PngFormat *format, PngRowMaker *make_row, const void *context, size_t *size) {
    int band_rows = max_int(BAND_BYTES / row_size(format), LEAST_BAND_ROWS);
    int count = divide_up(format->height, band_rows);
    Band *bands = NEW_ARRAY(Band, count);
#pragma omp parallel if (count > 1)
    {
        Deflater deflater = {0};
#pragma omp for schedule(dynamic)
        for (int index = 0; index < count; index++) {
            int top = index * band_rows;
            Buffer filtered =
                filter_band(format, make_row, context, top, min_int(band_rows, format->height - top));
            bands[index] = compress_band(&deflater, filtered);
            memory_free(filtered.bytes);
        }
        deflater_free(&deflater);
    }

    Buffer header = encode_header(format);
    size_t offset = header.size;
    uLong adler = 1;
    for (int index = 0; index < count; index++) {
        bands[index].offset = offset;
        offset += bands[index].chunk.size;
        adler = adler32_combine(adler, bands[index].adler, (z_off_t)bands[index].filtered_size);
    }
    Buffer trailer = encode_trailer((uint32_t)adler);
    *size = offset + trailer.size;
    uint8_t *file = memory_resize(header.bytes, *size);
#pragma omp parallel for if (count > 1)
    for (int index = 0; index < count; index++) {
        memcpy(file + bands[index].offset, bands[index].chunk.bytes, bands[index].chunk.size);
        memory_free(bands[index].chunk.bytes);
    }
    memcpy(file + offset, trailer.bytes, trailer.size);
    memory_free(trailer.bytes);
    memory_free(bands);
    return file;
}

typedef struct {
    const PngFormat *format;
    const Plane *planes;
} PlaneSource;

static void copy_row(const void *context, int y, float *const rows[4]) {
    const PlaneSource *source = context;
    for (int index = 0; index < source->format->channel_count; index++)
        memcpy(rows[index], plane_row(&source->planes[index], y), sizeof(float) * source->format->width);
}

void *png_encode(const PngFormat *format, const Plane *planes, size_t *size) {
    return png_encode_rows(format, copy_row, &(PlaneSource){format, planes}, size);
}
