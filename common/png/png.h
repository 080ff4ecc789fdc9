// PNG files, in memory.
#pragma once

#include "base/error.h"
#include "color/display.h"
#include "image/frame.h"
#include "image/plane.h"

// Decodes into one part of float R, G, B and, if the file has it, straight A: as stored, over 0..1.
// The history goes into the part's HISTORY_ATTRIBUTE.
bool png_decode(const void *bytes, size_t size, Frame *frame, Error *error);

typedef struct {
    int width, height;
    int channel_count;   // 1 grey, 3 RGB, or 4 RGB and straight alpha
    int bits;            // 8 or 16
    DisplayKind display; // what the values are already encoded for; it only sets the colour chunks
    bool is_data;        // the values are no colours, so there are no colour chunks
    float pixel_aspect;  // width over height; 0 is square
    const char *history; // may be NULL
} PngFormat;

// Values are clamped to 0..1 and rounded; NaN is 0. The caller frees the bytes, which do not depend on the
// thread count. `planes` holds channel_count planes of the format's size.
void *png_encode(const PngFormat *format, const Plane *planes, size_t *size);

// The same for pixels made on demand. Any thread may ask for any row, once. `rows` always has four rows to
// work in, padded like a plane's.
typedef void PngRowMaker(const void *context, int y, float *const rows[4]);
void *png_encode_rows(const PngFormat *format, PngRowMaker *make_row, const void *context, size_t *size);
