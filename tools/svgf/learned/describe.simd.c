#include "describe.h"

#include "activation.h"
#include "base/memory.h"
#include "svgf/temporal/tile.h"

enum {
    REACH = DESCRIPTION_REACH, // of the blurs, taken together
    WIDTH = 112,
    HEIGHT = 32,
    STEP = WIDTH + 16, // the patch starts 8 pixels in
    LEFT = 8,
    ROWS = HEIGHT + 2 * REACH
};

#define LEAST_CONTRAST 0.003f

typedef float
    Patch[(ROWS + 2) * STEP + 16]; // with a spare row either side, for blurs of the outermost pixels

typedef struct {
    Patch shown[AT_PASSES], smooth[AT_PASSES];
    Patch linear, light[3];     // the colour, smoothed before it is compressed
    Patch squares[2], power[2]; // of the detail in the colour and in the normal
} Patches;

VECTOR_INLINE vfloat blur(const float *pixel, ptrdiff_t step) {
    vfloat sum = {0};
    UNROLLED_FOR (ptrdiff_t row = -1; row <= 1; row++) {
        const float *middle = pixel + row * step * STEP;
        sum += (vload(middle - step) + 2 * vload(middle) + vload(middle + step)) * (row ? 0.0625f : 0.125f);
    }
    return sum;
}

// The patch's rows from `inset` in.
#define FOR_PATCH(inset)                                                                                     \
    for (int row = (inset); row < area.height + 2 * REACH - (inset); row++)                                  \
        for (int at = (row + 1) * STEP; at < (row + 1) * STEP + area.width + 2 * LEFT; at += LANES)

static void load_patch(const Image *mean, int channel, Box area, Patches *patches) {
    for (int row = 0; row < area.height + 2 * REACH; row++) {
        const float *from = image_floats(mean, channel, clamp_int(area.y + row - REACH, 0, mean->height - 1));
        // The rows are too short for the processor's own prefetcher.
        const float *ahead = image_floats(mean, channel, min_int(area.y + row, mean->height - 1));
        for (int at = 0; at < area.width + 2 * LEFT; at += LANES) {
            int x = area.x + at - LEFT;
            __builtin_prefetch(ahead + x);
            vfloat value = x >= 0 && x + LANES <= mean->width
                               ? vload(from + x)
                               : vgather(from, vclamp_int(vlanes_int() + x, 0, mean->width - 1));
            if (channel >= AT_COLOR)
                vstore(patches->linear + (row + 1) * STEP + at, value);
            vstore(patches->shown[channel] + (row + 1) * STEP + at,
                   channel >= AT_ALBEDO && channel < AT_ALPHA ? compress(value) : value);
        }
    }
}

VECTOR_INLINE vfloat detail_of(const Patches *patches, int channel, int at) {
    return vload(patches->shown[channel] + at) - vload(patches->smooth[channel] + at);
}

VECTOR_INLINE vfloat sum_of(const Patch *three, int at) {
    return vload(three[0] + at) + vload(three[1] + at) + vload(three[2] + at);
}

static void fill_patches(const Image *mean, Box area, Patches *patches) {
    for (int channel = 0; channel < AT_PASSES; channel++) {
        load_patch(mean, channel, area, patches);
        if (channel >= AT_COLOR && channel < AT_ALPHA)
            FOR_PATCH (1)
                vstore(patches->light[channel - AT_COLOR] + at, blur(patches->linear + at, 1));
        FOR_PATCH (1)
            vstore(patches->smooth[channel] + at, blur(patches->shown[channel] + at, 1));
    }
    for (int kind = 0; kind < 2; kind++) {
        FOR_PATCH (1) {
            vfloat sum = {0};
            UNROLLED_FOR (int component = 0; component < 3; component++) {
                vfloat detail = detail_of(patches, (kind ? AT_NORMAL : AT_COLOR) + component, at);
                sum += detail * detail;
            }
            vstore(patches->squares[kind] + at, sum);
        }
        FOR_PATCH (2)
            vstore(patches->power[kind] + at, blur(patches->squares[kind] + at, 1));
    }
}

// Returns the contrast.
VECTOR_INLINE vfloat describe_vector(const Patches *patches, int at, const vfloat statistics[STATISTICS],
                                     float aliasing, bool one_seed, vfloat values[DESCRIPTIONS]) {
    vfloat power = blur(patches->power[0] + at, 2), normal_power = blur(patches->power[1] + at, 2);
    vfloat contrast = vsqrt(power / 3), unit = 1 / (contrast + LEAST_CONTRAST);
    vfloat own_changes[3], brightness = {0}, normal_unit = 1 / (vsqrt(normal_power / 3) + LEAST_CONTRAST);
    UNROLLED_FOR (int component = 0; component < 3; component++) {
        vfloat wide = compress(blur(patches->light[component] + at, 2));
        brightness += wide;
        values[component] = detail_of(patches, AT_COLOR + component, at) * unit;
        values[3 + component] = detail_of(patches, AT_ALBEDO + component, at) * unit;
        values[6 + component] = 2 * (compress(vload(patches->light[component] + at)) - wide) * unit;
        values[9 + component] = detail_of(patches, AT_NORMAL + component, at) * normal_unit;
        // Where the frame's own guides differ from the mean's, resampling has cost detail.
        const vfloat *own = statistics + OWN + component;
        const Patch *shown = patches->shown + component;
        values[24 + component] = (compress(own[AT_ALBEDO]) - vload(shown[AT_ALBEDO] + at)) * unit;
        values[27 + component] = (own[AT_NORMAL] - vload(shown[AT_NORMAL] + at)) * normal_unit;
        own_changes[component] = compress(own[AT_COLOR]) - vload(shown[AT_COLOR] + at);
    }
    vfloat own_change = own_changes[0] + own_changes[1] + own_changes[2];
    values[30] = (own_changes[0] - own_changes[1]) / 3 * unit;
    values[31] = (own_changes[1] - own_changes[2]) / 3 * unit;
    values[12] = own_change / 8 * unit;
    // The mean of the logarithms lies far below the logarithm of the mean where one frame had a firefly.
    values[13] = (own_change + statistics[MEAN_CHANGE]) / 2 * unit;
    values[14] = 8 * detail_of(patches, AT_SURFACE, at);
    values[15] = 8 * detail_of(patches, AT_ALPHA, at);
    values[16] = level(power);
    values[17] = level(normal_power);
    values[18] = level(statistics[COLOR_VARIANCE]);
    values[19] = level(statistics[ALBEDO_VARIANCE]);
    values[20] = brightness / 9 - 1;
    values[21] = sum_of(patches->smooth + AT_ALBEDO, at) / 9 - 1;
    values[22] = vsqrt(statistics[SQUARED_WEIGHTS]) * (one_seed ? -2.0f : 2.0f);
    values[23] = vsplat(aliasing);
    return contrast;
}

// The images are copies, which the compiler knows that no store can change.
static void describe_area(const Patches *patches, Box area, Image statistics, float aliasing, bool one_seed,
                          Image descriptions, Image contrast) {
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x += LANES) {
            vfloat known[STATISTICS], values[DESCRIPTIONS];
            UNROLLED_FOR (int index = 0; index < STATISTICS; index++) {
                known[index] = vload(image_floats(&statistics, index, y) + x);
                __builtin_prefetch(image_floats(&statistics, index, min_int(y + 1, statistics.height - 1)) +
                                   x);
            }
            int at = (y - area.y + REACH + 1) * STEP + x - area.x + LEFT;
            vstore(image_floats(&contrast, 0, y) + x,
                   vmin(describe_vector(patches, at, known, aliasing, one_seed, values), vsplat(1)));
            UNROLLED_FOR (int index = 0; index < DESCRIPTIONS; index += 4)
                vstore(image_floats(&descriptions, index / 4, y) + x,
                       to_bytes(values + index, DESCRIPTION_SCALE, DESCRIPTION_ZERO));
        }
}

void SIMD(describe)(const Image *mean, const Image *statistics, float aliasing, bool one_seed,
                    const Image *descriptions, const Image *contrast, int top, int bottom) {
    Patches *patches = memory_allocate(sizeof *patches);
    for (int first = top; first < bottom; first += HEIGHT)
        for (int left = 0; left < mean->width; left += WIDTH) {
            Box area = {left, first, min_int(WIDTH, mean->width - left), min_int(HEIGHT, bottom - first)};
            fill_patches(mean, area, patches);
            describe_area(patches, area, *statistics, aliasing, one_seed, *descriptions, *contrast);
        }
    memory_free(patches);
}
