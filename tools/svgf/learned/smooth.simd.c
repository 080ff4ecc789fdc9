#include "tap_weights.h"

enum { AHEAD = 48 }; // pixels

// A pass reads some fifty rows at once, which is more than the processor's own prefetcher follows.
VECTOR_INLINE void prefetch(const Pass *pass, const Image *from, GuideRow row, int first, int end, int x) {
    for (int channel = first; channel < end; channel++)
        __builtin_prefetch(row.color + (channel - AT_COLOR) * from->channel_step + x);
    UNROLLED_FOR (int component = 0; component < 6; component++)
        __builtin_prefetch(row.surface + component * pass->mean->channel_step + x);
    UNROLLED_FOR (int component = 0; component < 3; component++)
        __builtin_prefetch(row.learned + component * pass->outputs->channel_step + x + AHEAD);
}

// Near the picture's sides, lanes may read beyond it.
VECTOR_INLINE void smooth_vector(const Pass *pass, const Image *from, const Offset offsets[TAPS],
                                 const GuideRow rows[TAPS], int first, int end, int x, int y, const Image *to,
                                 bool near_side) {
    Middle middle = middle_at(pass, from, x, y);
    vfloat weights[TAPS], total = {0};
    vint inside[TAPS];
#pragma GCC unroll 1 // or the taps' addresses spill out of the registers
    for (int tap = 0; tap < TAPS; tap++) {
        vfloat guides[GUIDE_KINDS][3], costs[GUIDE_KINDS];
        guides_at(pass, from, rows[tap], x, guides);
        weights[tap] = tap_logit(pass, &middle, tap, guides, costs);
    }
    // A loop of its own, so that the taps' long chains of arithmetic overlap.
    UNROLLED_FOR (int tap = 0; tap < TAPS; tap++) {
        vfloat weight = grow(weights[tap]) * pass->strength;
        weights[tap] = pass->last ? weight * middle.logits[tap / 2] * 0.125f : weight;
        if (near_side)
            weights[tap] = vkeep(inside[tap] = tap_inside(offsets[tap], x, to->width), weights[tap]);
        total += weights[tap];
    }
    vfloat unit = pass->last ? vsplat(1) : 1 / (1 + total),
           middle_weight = pass->last ? 1 - total : vsplat(1);
    const float *own = image_floats(from, first, y) + x;
    float *result = image_floats(to, first, y) + x;
    for (ptrdiff_t channel = first, at = (first - AT_COLOR) * from->channel_step + x; channel < end;
         channel++, at += from->channel_step, own += from->channel_step, result += to->channel_step) {
        vfloat sums[2] = {vload(own) * middle_weight};
        UNROLLED_FOR (int tap = 0; tap < TAPS; tap++) {
            vfloat value = vload(rows[tap].color + at);
            sums[tap % 2] += weights[tap] * (near_side ? vkeep(inside[tap], value) : value);
        }
        vstore(result, (sums[0] + sums[1]) * unit);
    }
}

void SIMD(smooth_row)(const Pass *given, const Image *source, int first, int end, int y,
                      const Image *result) {
    // Copies, which the compiler knows that no store can change.
    const Image mean = *given->mean, outputs = *given->outputs, from = *source, to = *result;
    const Pass pass = {&mean, &outputs, given->index, given->spacing, given->last, given->strength};
    Offset offsets[TAPS];
    GuideRow rows[TAPS];
    for (int tap = 0; tap < TAPS; tap++) {
        offsets[tap] = tap_offset(&pass, tap, y, to.height);
        rows[tap] = guide_row(&pass, &from, offsets[tap], y);
    }
    GuideRow above_and_below[3] = {guide_row(&pass, &from, (Offset){0}, y), rows[2], rows[3]};
    const uint16_t *own_outputs = image_halves(&outputs, FIRST_PASS + pass.index * PASS_OUTPUTS, y);
    bool inner_row = y >= pass.spacing && y + pass.spacing < to.height;
    for (int x = 0; x < to.width; x += LANES) {
        for (int row = 0; row < 3; row++)
            prefetch(&pass, &from, above_and_below[row], first, end, x + AHEAD);
        for (int output = 0; output < PASS_OUTPUTS && x % 32 == 0; output++)
            __builtin_prefetch(own_outputs + output * outputs.channel_step + x + 2 * AHEAD);
        if (inner_row && x >= pass.spacing && x + LANES + pass.spacing <= to.width)
            smooth_vector(&pass, &from, offsets, rows, first, end, x, y, &to, false);
        else
            smooth_vector(&pass, &from, offsets, rows, first, end, x, y, &to, true);
    }
}
