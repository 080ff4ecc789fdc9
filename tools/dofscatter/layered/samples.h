// A few rows of a patch, and their part in one slice; for *.simd.c files.
#pragma once

#include "slices.h"

enum { MOST_STRIP_ROWS = 4 };
// A box has more rows than the processor can follow by itself. Boxes are taken from left to right, so each
// asks for the pixels of the next.
enum { PREFETCH_AHEAD = 128 };

// A vector of pixels in each of `height` rows. At level 0 that is one row, which is stored as it is. At other
// levels the rows are summed into the rows of cells above and below them.
typedef struct {
    int height;
    const Patch *patch;
    int x, rows[MOST_STRIP_ROWS]; // within it
    ptrdiff_t at[MOST_STRIP_ROWS];
    float *upper, *lower;
    ptrdiff_t plane_stride;
    float whole, downward[MOST_STRIP_ROWS]; // a row's weight in both, and in the lower one
} PixelStrip;

#define FOR_STRIP_ROWS(strip) UNROLLED_FOR (int row = 0; row < (strip)->height; row++)

VECTOR_INLINE void put(const PixelStrip *strip, int plane, const vfloat samples[MOST_STRIP_ROWS]) {
    float *upper = strip->upper + plane * strip->plane_stride + strip->x,
          *lower = strip->lower + plane * strip->plane_stride + strip->x;
    if (strip->height == 1) {
        vstore(upper, samples[0]);
        return;
    }
    vfloat above = vload(upper), below = vload(lower);
    FOR_STRIP_ROWS (strip) {
        above += samples[row] * (strip->whole - strip->downward[row]);
        below += samples[row] * strip->downward[row];
    }
    vstore(upper, above);
    vstore(lower, below);
}

VECTOR_INLINE vfloat load_number(const PatchRow *numbers, const PixelStrip *strip, int row, float one) {
    return vload_int16(&numbers[strip->rows[row]][strip->x]) * (1 / one);
}

VECTOR_INLINE vfloat slice_weight(vfloat position, float slice) {
    return vmax(1 - vabs(position - slice), vsplat(0));
}

VECTOR_INLINE vfloat part_beyond(vfloat position, float slice) {
    return vclamp(position - (slice - 1), 0, 1);
}

VECTOR_INLINE vfloat front_position(const PixelStrip *strip, int row) {
    return load_number(strip->patch->front, strip, row, POSITION_ONE);
}

VECTOR_INLINE vfloat back_position(const PixelStrip *strip, int row) {
    return load_number(strip->patch->back->positions, strip, row, POSITION_ONE);
}

VECTOR_INLINE vfloat front_share(const PixelStrip *strip, int row) {
    return load_number(strip->patch->back->shares, strip, row, PART_ONE);
}

VECTOR_INLINE const float *back_values(const PixelStrip *strip, int row, int value) {
    return strip->patch->back->values[strip->rows[row]] + value * PATCH + strip->x;
}

VECTOR_INLINE bool has_mixed_rows(const PixelStrip *strip) {
    return strip->patch->mixed_rows >> strip->rows[0] & ((1 << strip->height) - 1);
}

VECTOR_INLINE void sample_beyond(const PixelStrip *strip, float slice) {
    vfloat samples[MOST_STRIP_ROWS];
    bool is_whole = (float)strip->patch->nearest[SAMPLES_VISIBLE] >= slice;
    FOR_STRIP_ROWS (strip)
        samples[row] = is_whole ? vsplat(1) : part_beyond(front_position(strip, row), slice);
    if (!is_whole && has_mixed_rows(strip))
        FOR_STRIP_ROWS (strip)
            samples[row] =
                vmix(part_beyond(back_position(strip, row), slice), samples[row], front_share(strip, row));
    put(strip, 0, samples);
}

VECTOR_INLINE void sample_hidden(const PixelStrip *strip, float slice, const Group *group) {
    vfloat weights[MOST_STRIP_ROWS], samples[MOST_STRIP_ROWS];
    FOR_STRIP_ROWS (strip) {
        vfloat back = back_position(strip, row);
        weights[row] =
            vkeep(back > front_position(strip, row), slice_weight(back, slice)) * front_share(strip, row);
    }
    if (group->with_coverage)
        put(strip, 0, weights);
    for (int plane = group->with_coverage; plane < group->count; plane++) {
        FOR_STRIP_ROWS (strip)
            samples[row] = weights[row] * vload(back_values(strip, row, group->values[plane]));
        put(strip, plane, samples);
    }
}

// What the pixels' values and their back surfaces' are multiplied by. The front sample is the pixel less the
// back one.
typedef struct {
    vfloat own[MOST_STRIP_ROWS], back[MOST_STRIP_ROWS];
} Factors;

VECTOR_INLINE Factors find_factors(const PixelStrip *strip, float slice, bool is_mixed,
                                   bool less_highlights) {
    Factors factors;
    FOR_STRIP_ROWS (strip) {
        vfloat front = slice_weight(front_position(strip, row), slice), back = {0}, rest = {0};
        if (is_mixed) {
            rest = 1 - front_share(strip, row);
            back = slice_weight(back_position(strip, row), slice);
            front = vkeep(rest < 1, front);
        }
        if (less_highlights) {
            vfloat taken = load_number(strip->patch->taken, strip, row, PART_ONE);
            front *= vmin(1 - taken, vsplat(1));
            back *= vmin(1 + taken, vsplat(1));
        }
        factors.own[row] = front;
        factors.back[row] = (back - front) * rest;
    }
    return factors;
}

VECTOR_INLINE void put_value(const Surfaces *surfaces, const PixelStrip *strip, const Factors *factors,
                             bool is_mixed, int plane, int value) {
    vfloat samples[MOST_STRIP_ROWS];
    FOR_STRIP_ROWS (strip) {
        const float *own = surfaces->values[value].pixels + strip->at[row] + strip->x;
        __builtin_prefetch(own + PREFETCH_AHEAD, 0, 2);
        samples[row] = factors->own[row] * vload(own);
        if (!is_mixed)
            continue;
        __builtin_prefetch(back_values(strip, row, value + GROUP_PLANES)); // for the next group
        samples[row] += factors->back[row] * vload(back_values(strip, row, value));
    }
    put(strip, plane, samples);
}

VECTOR_INLINE void sample_visible(const Surfaces *surfaces, const PixelStrip *strip, float slice,
                                  const Group *group, bool is_mixed) {
    Factors factors = find_factors(strip, slice, is_mixed, false);
    if (group->with_coverage) {
        vfloat coverage[MOST_STRIP_ROWS];
        FOR_STRIP_ROWS (strip)
            coverage[row] = factors.own[row] + factors.back[row];
        put(strip, 0, coverage);
    }
    int plane = group->with_coverage;
    for (; plane < group->first_light; plane++)
        put_value(surfaces, strip, &factors, is_mixed, plane, group->values[plane]);
    if (strip->patch->taken)
        factors = find_factors(strip, slice, is_mixed, true);
    for (; plane < group->count; plane++)
        put_value(surfaces, strip, &factors, is_mixed, plane, group->values[plane]);
}

// Of one row of a deep frame: any samples but the hidden ones.
static void sum_deep_row(const Surfaces *surfaces, const PixelStrip *strip, int row, float slice,
                         Samples samples, const Group *group, vfloat sums[GROUP_PLANES][MOST_STRIP_ROWS]) {
    ptrdiff_t at = strip->at[row] + strip->x;
    const Strip *layers = strip_at(surfaces->deep, at);
    for (int plane = 0; plane < group->count; plane++)
        sums[plane][row] = vsplat(0);
    for (int index = -1; index < layers->count;
         index++) { // the last layer lies in the planes, and comes first
        const StripLayer *layer = index < 0 ? NULL : &layers->layers[index];
        vfloat position = layer ? vload(layer->position + strip->x) : front_position(strip, row),
               seen =
                   vload(layer ? layer->transmittance + strip->x : surfaces->deep->transmittance.pixels + at);
        vfloat weight =
            (samples == SAMPLES_BEYOND ? part_beyond(position, slice) : slice_weight(position, slice)) *
            (samples == SAMPLES_OCCLUDED ? 1 - seen : seen);
        if (!vany(weight > 0))
            continue;
        vfloat light = layer ? weight * vload(layer->kept + strip->x)
                       : strip->patch->taken
                           ? weight * (1 - load_number(strip->patch->taken, strip, row, PART_ONE))
                           : weight;
        if (group->with_coverage)
            sums[0][row] += layer ? weight * vload(layer->alpha + strip->x) : weight;
        for (int plane = group->with_coverage; plane < group->count; plane++) {
            const Value *value = &surfaces->values[group->values[plane]];
            sums[plane][row] += vload(layer ? layer_values(value, at, index) : value->pixels + at) *
                                (plane < group->first_light ? weight : light);
        }
    }
}

VECTOR_INLINE void sample_deep(const Surfaces *surfaces, const PixelStrip *strip, float slice,
                               Samples samples, const Group *group) {
    vfloat sums[GROUP_PLANES][MOST_STRIP_ROWS];
    PixelStrip copy = *strip; // so that the others' can stay in registers
    for (int row = 0; row < strip->height; row++)
        sum_deep_row(surfaces, &copy, row, slice, samples, group, sums);
    for (int plane = 0; plane < group->count; plane++)
        put(strip, plane, sums[plane]);
}

// The strip's rows all across its patch, which must have such samples.
VECTOR_INLINE void sample_strip(const Surfaces *surfaces, PixelStrip strip, float slice, Samples samples,
                                const Group *group) {
    for (strip.x = 0; strip.x < PATCH; strip.x += LANES) {
        if (samples == SAMPLES_HIDDEN)
            sample_hidden(&strip, slice, group);
        else if (surfaces->deep)
            sample_deep(surfaces, &strip, slice, samples, group);
        else if (samples == SAMPLES_BEYOND)
            sample_beyond(&strip, slice);
        else if (has_mixed_rows(&strip))
            sample_visible(surfaces, &strip, slice, group, true);
        else
            sample_visible(surfaces, &strip, slice, group, false);
    }
}
