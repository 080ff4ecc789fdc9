#include "slices.h"

#include "kernels/halve.h"

VECTOR_INLINE vfloat slice_weight(vfloat position, float slice) {
    return vmax(1 - vabs(position - slice), vsplat(0));
}

VECTOR_INLINE vfloat deep_coverage_beyond(const Surfaces *surfaces, ptrdiff_t at, float slice) {
    vfloat front, back;
    load_pair(&surfaces->positions, at, POSITION_ONE, &front, &back);
    vfloat sum = vload(surfaces->deep->transmittance.pixels + at) * vclamp(front - (slice - 1), 0, 1);
    const Strip *strip = strip_at(surfaces->deep, at);
    int lane = strip_lane(at);
    for (const StripLayer *layer = strip->layers; layer < strip->layers + strip->count; layer++)
        sum += vload(layer->transmittance + lane) * vload(layer->alpha + lane) *
               vclamp(vload(layer->position + lane) - (slice - 1), 0, 1);
    return sum;
}

// Like sample_slice, for the visible and the occluded samples of a deep frame.
VECTOR_INLINE bool sample_deep_slice(const Surfaces *surfaces, ptrdiff_t at, float slice, Samples samples,
                                     vfloat sample[5]) {
    vfloat front, back, share, taken, sums[5] = {0};
    load_pair(&surfaces->positions, at, POSITION_ONE, &front, &back);
    vfloat seen = vload(surfaces->deep->transmittance.pixels + at);
    vfloat weight = slice_weight(front, slice) * (samples == SAMPLES_VISIBLE ? seen : 1 - seen);
    bool found = vany(weight > 0);
    if (found) {
        load_pair(&surfaces->parts, at, PART_ONE, &share, &taken);
        load_planes(surfaces->values, at, sums);
        UNROLLED_FOR (int channel = 0; channel < 4; channel++)
            sums[channel] *= channel < 3 ? weight * (1 - taken) : weight;
        sums[COVERAGE] = weight;
    }
    const Strip *strip = strip_at(surfaces->deep, at);
    int lane = strip_lane(at);
    for (const StripLayer *layer = strip->layers; layer < strip->layers + strip->count; layer++) {
        seen = vload(layer->transmittance + lane);
        weight = slice_weight(vload(layer->position + lane), slice) *
                 (samples == SAMPLES_VISIBLE ? seen : 1 - seen);
        if (!vany(weight > 0))
            continue;
        found = true;
        UNROLLED_FOR (int channel = 0; channel < 4; channel++)
            sums[channel] += vload(layer->values[channel] + lane) *
                             (channel < 3 ? weight * vload(layer->kept + lane) : weight);
        sums[COVERAGE] += weight * vload(layer->alpha + lane);
    }
    UNROLLED_FOR (int plane = 0; plane < 5; plane++)
        sample[plane] = sums[plane];
    return found;
}

VECTOR_INLINE vfloat coverage_beyond(const Surfaces *surfaces, ptrdiff_t at, float slice) {
    if (surfaces->deep)
        return deep_coverage_beyond(surfaces, at, slice);
    vfloat front, back, share, taken;
    load_pair(&surfaces->positions, at, POSITION_ONE, &front, &back);
    load_pair(&surfaces->parts, at, PART_ONE, &share, &taken);
    return vmix(vclamp(back - (slice - 1), 0, 1), vclamp(front - (slice - 1), 0, 1), share);
}

// A vector of pixels' part in the slice. Returns false, with `sample` unset, when they have none.
VECTOR_INLINE bool sample_slice(const Surfaces *surfaces, ptrdiff_t at, float slice, Samples samples,
                                vfloat sample[5]) {
    if (samples == SAMPLES_OCCLUDED || (samples == SAMPLES_VISIBLE && surfaces->deep))
        return sample_deep_slice(surfaces, at, slice, samples, sample);
    vfloat front, back, share, taken;
    load_pair(&surfaces->positions, at, POSITION_ONE, &front, &back);
    vfloat front_weight = slice_weight(front, slice),
           back_weight = vkeep(back > front, slice_weight(back, slice));
    if (!vany((samples == SAMPLES_HIDDEN ? back_weight : front_weight + back_weight) > 0))
        return false;
    load_pair(&surfaces->parts, at, PART_ONE, &share, &taken);
    vfloat rest = 1 - share;
    if (samples == SAMPLES_HIDDEN) {
        sample[COVERAGE] = back_weight * share;
        UNROLLED_FOR (int channel = 0; channel < 4; channel++)
            sample[channel] =
                sample[COVERAGE] * vkeep(back > front, vload(surfaces->back[channel].pixels + at));
        return true;
    }
    vfloat front_light = front_weight * vmin(1 - taken, vsplat(1)),
           back_light = back_weight * vmin(1 + taken, vsplat(1));
    sample[COVERAGE] = front_weight * share + back_weight * rest;
    load_planes(surfaces->values, at, sample);
    bool mixed = vany(rest > 0);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        vfloat seen = mixed ? rest * vkeep(rest > 0, vload(surfaces->back[channel].pixels + at)) : vsplat(0);
        vfloat own = vkeep(share > 0, sample[channel] - seen);
        sample[channel] =
            channel < 3 ? front_light * own + back_light * seen : front_weight * own + back_weight * seen;
    }
    return true;
}

// Rows this short end before the processor sees the pattern.
VECTOR_INLINE void prefetch_below(const Surfaces *surfaces, ptrdiff_t at, Samples samples) {
    at += DEFOCUS_BORDER / 2 * surfaces->parts.stride;
    __builtin_prefetch(surfaces->positions.pixels + at);
    __builtin_prefetch(surfaces->parts.pixels + at);
    for (int channel = 0; samples == SAMPLES_VISIBLE && channel < 4; channel++)
        __builtin_prefetch(surfaces->values[channel].pixels + at);
}

bool SIMD(slice_extract)(const Surfaces *surfaces, int slice, Samples samples, Box box, Cells to) {
    bool covered = false;
    for (int y = 0; y < box.height; y++) {
        for (int x = 0; x < box.width; x += LANES) {
            ptrdiff_t at = clamped_offset(surfaces, box.x + x, box.y + y);
            prefetch_below(surfaces, at, samples);
            vfloat sample[SLICE_PLANES] = {0};
            covered |= sample_slice(surfaces, at, (float)slice, samples, sample);
            sample[UNOCCLUDED] = coverage_beyond(surfaces, at, (float)slice);
            UNROLLED_FOR (int plane = 0; plane < SLICE_PLANES; plane++)
                vstore(to.planes + plane * to.plane_stride + y * to.row_stride + x, sample[plane]);
        }
    }
    return covered;
}

// A tent 2^level wide is 1 2 1 applied at each halving. `row` starts at the first cell's first pixel.
VECTOR_INLINE void reduce_row(float *row, int level, int cells, float *to) {
    for (int step = level - 1; step >= 0; step--) {
        int count = ((cells + 1) << step) - 1;
        for (int x = 0; x < count; x += LANES)
            vstore((step ? row : to) + x, vhalve(row + 2 * x));
    }
}

// Adds the pixel rows between two rows of cells to the upper one, and starts the lower one with them.
VECTOR_INLINE bool sum_strip(const Surfaces *surfaces, int slice, Samples samples, Box strip, float *upper,
                             float *lower, ptrdiff_t plane_stride) {
    const int planes = samples == SAMPLES_BEYOND ? 1 : 5;
    float step = 1.0f / (float)strip.height;
    bool covered = false;
    for (int x = 0; x < strip.width; x += LANES) {
        vfloat sum[5] = {0}, moment[5] = {0}, sample[5];
        for (int y = 0; y < strip.height; y++) {
            ptrdiff_t at = clamped_offset(surfaces, strip.x + x, strip.y + y);
            prefetch_below(surfaces, at, samples);
            if (samples == SAMPLES_BEYOND)
                sample[0] = coverage_beyond(surfaces, at, (float)slice);
            else if (!sample_slice(surfaces, at, (float)slice, samples, sample))
                continue;
            covered = true;
            UNROLLED_FOR (int plane = 0; plane < planes; plane++) {
                sum[plane] += sample[plane] * ((float)(strip.height - y) * step * step);
                moment[plane] += sample[plane] * ((float)y * step * step);
            }
        }
        UNROLLED_FOR (int plane = 0; plane < planes; plane++) {
            vstore(upper + plane * plane_stride + x, vload(upper + plane * plane_stride + x) + sum[plane]);
            vstore(lower + plane * plane_stride + x, moment[plane]);
        }
    }
    return covered;
}

VECTOR_INLINE bool reduce(const Surfaces *surfaces, int slice, Samples samples, Box box, Cells to,
                          float *scratch) {
    int level = slice_level(slice), size = 1 << level, planes = samples == SAMPLES_BEYOND ? 1 : 5;
    Box pixels = pixels_of_cells(box, level);
    int lead = pixels.x & (LANES - 1); // keeps the loads aligned
    ptrdiff_t plane_stride = (ptrdiff_t)reduce_scratch_size(box.width, level) / 10 & -SIMD_MOST_LANES;
    float *upper = scratch, *lower = scratch + 5 * plane_stride;
    memset(scratch, 0, 10 * (size_t)plane_stride * sizeof(float));
    bool covered = false, upper_covered = false;
    for (int y = -1; y < box.height; y++) {
        Box strip = {pixels.x - lead, (box.y + y) * size, pixels.width + lead, size};
        bool strip_covered = sum_strip(surfaces, slice, samples, strip, upper, lower, plane_stride);
        for (int plane = 0; y >= 0 && plane < planes; plane++) {
            float *cells = to.planes + plane * to.plane_stride + y * to.row_stride;
            if (strip_covered || upper_covered)
                reduce_row(upper + plane * plane_stride + lead, level, box.width, cells);
            else
                for (int x = 0; x < box.width; x += LANES)
                    vstore(cells + x, vsplat(0));
        }
        covered |= upper_covered = strip_covered;
        float *finished = upper;
        upper = lower;
        lower = finished;
    }
    return covered;
}

bool SIMD(slice_reduce)(const Surfaces *surfaces, int slice, Samples samples, Box box, Cells to,
                        float *scratch) {
    // A copy for each kind, with its tests folded away.
    if (samples == SAMPLES_VISIBLE)
        return reduce(surfaces, slice, SAMPLES_VISIBLE, box, to, scratch);
    if (samples == SAMPLES_OCCLUDED)
        return reduce(surfaces, slice, SAMPLES_OCCLUDED, box, to, scratch);
    if (samples == SAMPLES_HIDDEN)
        return reduce(surfaces, slice, SAMPLES_HIDDEN, box, to, scratch);
    return reduce(surfaces, slice, SAMPLES_BEYOND, box, to, scratch);
}
