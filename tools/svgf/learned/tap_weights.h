// The weights of one pass's eight outer taps, beside the middle one's 1. For *.simd.c files.
#pragma once

#include "activation.h"
#include "smooth.h"

enum { TAPS = 2 * TAP_PAIRS };

typedef struct {
    int right, down;
} Offset;

// A tap above or below the picture reads the pixel itself.
VECTOR_INLINE Offset tap_offset(const Pass *pass, int tap, int y, int height) {
    static const Offset pairs[TAP_PAIRS] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
    int length = tap % 2 ? -pass->spacing : pass->spacing;
    Offset offset = {pairs[tap / 2].right * length, pairs[tap / 2].down * length};
    return (unsigned)(y + offset.down) < (unsigned)height ? offset : (Offset){0, 0};
}

VECTOR_INLINE vint tap_inside(Offset offset, int x, int width) {
    return (vuint)(vlanes_int() + x + offset.right) < (offset.right || offset.down ? (unsigned)width : 0);
}

// Where one row's guides begin, moved sideways by a tap.
typedef struct {
    const float *color, *surface; // the second is the normal, and then the albedo
    const uint16_t *learned;
} GuideRow;

VECTOR_INLINE GuideRow guide_row(const Pass *pass, const Image *from, Offset offset, int y) {
    return (GuideRow){image_floats(from, AT_COLOR, y + offset.down) + offset.right,
                      image_floats(pass->mean, AT_NORMAL, y + offset.down) + offset.right,
                      image_halves(pass->outputs, LEARNED_GUIDE, y + offset.down) + offset.right};
}

VECTOR_INLINE void guides_at(const Pass *pass, const Image *from, GuideRow row, int x,
                             vfloat guides[GUIDE_KINDS][3]) {
    UNROLLED_FOR (int component = 0; component < 3; component++) {
        guides[0][component] = compress_roughly(vload(row.color + x + component * from->channel_step));
        guides[1][component] = vload(row.surface + x + (3 + component) * pass->mean->channel_step);
        guides[2][component] = vload(row.surface + x + component * pass->mean->channel_step);
        guides[3][component] = vload_half(row.learned + x + component * pass->outputs->channel_step);
    }
}

typedef struct {
    vfloat logits[TAP_PAIRS], prices[GUIDE_KINDS], guides[GUIDE_KINDS][3];
} Middle;

VECTOR_INLINE Middle middle_at(const Pass *pass, const Image *from, int x, int y) {
    Middle middle;
    int first = FIRST_PASS + pass->index * PASS_OUTPUTS;
    UNROLLED_FOR (int index = 0; index < TAP_PAIRS; index++) {
        middle.logits[index] = vload_half(image_halves(pass->outputs, first + index, y) + x);
        middle.prices[index] =
            grow(vload_half(image_halves(pass->outputs, first + TAP_PAIRS + index, y) + x));
    }
    guides_at(pass, from, guide_row(pass, from, (Offset){0}, y), x, middle.guides);
    return middle;
}

// Of a tap that lies in the picture. Its weight is this, grown; in the last pass, times an eighth of its
// pair's output.
VECTOR_INLINE vfloat tap_logit(const Pass *pass, const Middle *middle, int tap, vfloat guides[GUIDE_KINDS][3],
                               vfloat costs[GUIDE_KINDS]) {
    vfloat logit = pass->last ? vsplat(0) : middle->logits[tap / 2];
    UNROLLED_FOR (int kind = 0; kind < GUIDE_KINDS; kind++) {
        vfloat square = {0};
        UNROLLED_FOR (int component = 0; component < 3; component++) {
            vfloat difference = guides[kind][component] - middle->guides[kind][component];
            square += difference * difference;
        }
        costs[kind] = middle->prices[kind] * square;
        logit -= costs[kind];
    }
    return logit;
}
