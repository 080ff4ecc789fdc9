// A short run of pixels. Each step of the transform is a small loop over one, which stays in the first-level
// cache and lets the processor overlap the long chains of arithmetic in neighbouring vectors.
#pragma once

#include "image/frame.h"

enum { SPAN_PIXELS = 256 };

typedef struct {
    _Alignas(64) float rgba[4][SPAN_PIXELS];
    int count; // a multiple of SIMD_MOST_LANES
} Span;

// Reads from (x, y) rightward, at most to `right`. Pixels outside a channel's window are 0. A missing
// fourth channel reads as 1, and any other as 0.
void span_read(Span *span, Channel *const channels[4], int x, int y, int right);

// Starting threads costs more than a small frame does.
static inline bool span_is_worth_threads(Box window) {
    return (double)window.width * window.height > 1 << 14;
}

#ifdef SIMD_TARGET
#include "color/vector_color.h"

VECTOR_INLINE vcolor span_load(const Span *span, int x) {
    return (vcolor){vload(span->rgba[0] + x), vload(span->rgba[1] + x), vload(span->rgba[2] + x)};
}

VECTOR_INLINE void span_store(Span *span, int x, vcolor color) {
    vstore(span->rgba[0] + x, color.r);
    vstore(span->rgba[1] + x, color.g);
    vstore(span->rgba[2] + x, color.b);
}

// A table's entry of four floats, read with one load where four gathers would be slow.
typedef float vquad __attribute__((vector_size(4 * sizeof(float)), may_alias));

// From one entry per lane to one vector per component.
VECTOR_INLINE void vquads_to_rows(const vquad quads[LANES], vfloat rows[4]) {
    vfloat even[2], odd[2];
    UNROLLED_FOR (int half = 0; half < 2; half++) {
        const vquad *from = quads + half * LANES / 2;
        even[half] = veven(vload(from), vload(from + LANES / 4));
        odd[half] = vodd(vload(from), vload(from + LANES / 4));
    }
    rows[0] = veven(even[0], even[1]);
    rows[1] = veven(odd[0], odd[1]);
    rows[2] = vodd(even[0], even[1]);
    rows[3] = vodd(odd[0], odd[1]);
}

// Mixes the bits, with the multipliers of Chris Wellons's lowbias32. Zero stays zero.
VECTOR_INLINE vuint vscramble(vuint value) {
    value = (value ^ value >> 16) * 0x7feb352dU;
    value = (value ^ value >> 15) * 0x846ca68bU;
    return value ^ value >> 16;
}

// Repeats the next statement with `at` on every vector of red, green and blue.
#define FOR_EACH_COLOR_VECTOR(at, span)                                                                      \
    for (int channel_ = 0; channel_ < 3; channel_++)                                                         \
        for (float *(at) = (span)->rgba[channel_], *end_ = (at) + (span)->count; (at) < end_; (at) += LANES)
#endif
