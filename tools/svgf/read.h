// Runs of a frame's channels as floats, for both kinds of capture. For *.simd.c files.
#pragma once

#include "color/vector_color.h"
#include "inputs.h"

enum { RUN = 256 }; // pixels converted at a time, so that the floats stay in the first cache

typedef struct {
    int x, y, count; // from the window's corner
} Span;

// An absent channel reads as 0, and so does the rest of the last vector.
SIMD_KERNEL(void, read_channel, (const Inputs *inputs, const Channel *channel, Span span, float *values));
// NaNs and infinities take a neighbour's value. Returns how many there were.
SIMD_KERNEL(long, read_mended, (const Inputs *inputs, const Channel *channel, Span span, float *values));
// Three components, or one three times.
SIMD_KERNEL(void, read_layer, (const Inputs *inputs, const Layer *layer, Span span, float values[3][RUN]));
// From -1 to 1, and 0 where there is none.
SIMD_KERNEL(void, read_normals, (const Inputs *inputs, Span span, float values[3][RUN]));
// One over depth; 0 is sky.
SIMD_KERNEL(void, read_nearness, (const Inputs *inputs, Span span, float *values));

// Eight bits that differ for any two whole numbers less than 256 apart, and for most other values.
VECTOR_INLINE vint id_digest(vfloat id) {
    vint small = vabs(id) < 0x1p24f, whole = vto_int(vkeep(small, id));
    return vselect_int(vfrom_int(whole) == id, whole, (vint)((vuint)id * 2654435761U >> 24)) & 255;
}
