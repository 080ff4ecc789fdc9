#include "convolve.h"

#include "activation.h"
#include "base/memory.h"
#include "multiply.h"

enum {
    BLOCK = VECTORS_AT_ONCE * LANES, // pixels that are multiplied together
    STRIP = 192,                     // and the most that are read together
    STRIP_ROWS = 16,
    STRIP_STEP = STRIP + 16,
    MARGIN = 2 // to its left; even, so that the coarse level's pixels begin there too
};

// One channel of one row of the input. `second` is the row below it if that is halved, and else the coarse
// one.
typedef struct {
    const uint16_t *first, *second;
} Source;

VECTOR_INLINE vfloat input_at(Source source, ptrdiff_t x, Reading reading) {
    if (reading == HALVED) {
        vfloat left = rectify(vload_half(source.first + 2 * x)) + rectify(vload_half(source.second + 2 * x));
        vfloat right = rectify(vload_half(source.first + 2 * x + LANES)) +
                       rectify(vload_half(source.second + 2 * x + LANES));
        return (veven(left, right) + vodd(left, right)) / 4;
    }
    vfloat value = vload_half(source.first + x);
    if (reading == PLAIN)
        return value;
    vfloat coarse = vload_half(source.second + x / 2);
    return rectify(value) + vzip_low(coarse, coarse);
}

VECTOR_INLINE Source source_of(const Convolution *convolution, int channel, int y, Reading reading) {
    const Image *input = convolution->input;
    if (reading == PACKED)
        return (Source){(const uint16_t *)image_floats(input, channel / 4, y)};
    if (reading == HALVED)
        return (Source){image_halves(input, channel, 2 * y), image_halves(input, channel, 2 * y + 1)};
    return (Source){image_halves(input, channel, y),
                    reading == JOINED ? image_halves(convolution->coarse, channel, y / 2) : NULL};
}

// A strip's rows are too short for the processor's own prefetcher.
VECTOR_INLINE void prefetch(Source source, ptrdiff_t x, Reading reading) {
    __builtin_prefetch(source.first + (reading == PACKED || reading == HALVED ? 2 * x : x), 0, 2);
    if (source.second)
        __builtin_prefetch(source.second + (reading == HALVED ? 2 * x : x / 2), 0, 2);
}

// Fills `words`, [row][input / 4][STRIP_STEP], with the area and a pixel around it.
VECTOR_INLINE void read_strip(const Convolution *convolution, const Image *result, Box area, int32_t *words,
                              Reading reading) {
    const ByteLayer layer = *convolution->layer;
    vfloat nothing = (vfloat)vsplat_int((int32_t)((uint32_t)layer.zero * 0x01010101));
    for (int y = area.y - 1; y <= area.y + area.height; y++)
        for (int first = 0; first < layer.inputs; first += 4, words += STRIP_STEP) {
            int row = clamp_int(y, 0, result->height - 1), width = row == y ? result->width : 0;
            Source sources[4], below[4];
            UNROLLED_FOR (int index = 0; index < 4; index++) {
                sources[index] = source_of(convolution, first + index, row, reading);
                below[index] =
                    source_of(convolution, first + index, min_int(row + 1, result->height - 1), reading);
            }
            for (int at = 0, x = area.x - MARGIN; at <= area.width; at += LANES, x += LANES) {
                ptrdiff_t within = x < width ? x : 0;
                vfloat values[4];
                UNROLLED_FOR (int index = 0; index < 4; index++) {
                    prefetch(below[reading == PACKED ? 0 : index], within, reading);
                    values[index] = reading == PACKED ? vload(sources[0].first + 2 * within)
                                                      : input_at(sources[index], within, reading);
                }
                vstore(words + at,
                       vselect((vuint)(vlanes_int() + x) < (unsigned)width,
                               reading == PACKED ? values[0] : to_bytes(values, layer.input_scale, 0),
                               nothing));
            }
        }
}

VECTOR_INLINE void prefetch_outputs(const Image *result, int first, int x, int y) {
    UNROLLED_FOR (int output = first; output < first + OUTPUTS_AT_ONCE; output++)
        UNROLLED_FOR (int at = 0; at < BLOCK; at += 32)
            __builtin_prefetch(image_halves(result, output, y) + x + at + 31, 1);
}

VECTOR_INLINE void store_outputs(vfloat values[OUTPUTS_AT_ONCE][VECTORS_AT_ONCE], const Image *result,
                                 int first, int x, int y) {
    uint16_t *to = image_halves(result, first, y) + x;
    ptrdiff_t step = result->channel_step;
    int count = result->width - x;
    UNROLLED_FOR (int vector = 0; vector < VECTORS_AT_ONCE; vector++)
        if (vector * LANES < count)
            UNROLLED_FOR (int output = 0; output < OUTPUTS_AT_ONCE; output++)
                vstore_fitting_half(to + output * step + vector * LANES, values[output][vector]);
}

VECTOR_INLINE void convolve_block(const Convolution *convolution, const Image *result, const int32_t *words,
                                  int x, int y, bool dot_product) {
    const ByteLayer *layer = convolution->layer, *then = convolution->then;
    _Alignas(64) int32_t between[MOST_WIDTH / 4][BLOCK];
    vfloat values[OUTPUTS_AT_ONCE][VECTORS_AT_ONCE];
    for (int first = 0; first < layer->outputs; first += OUTPUTS_AT_ONCE) {
        if (!then)
            prefetch_outputs(result, first, x, y);
        multiply(layer, first, 3, dot_product, words, STRIP_STEP, values);
        if (!then) {
            store_outputs(values, result, first, x, y);
            continue;
        }
        UNROLLED_FOR (int output = 0; output < OUTPUTS_AT_ONCE; output += 4)
            UNROLLED_FOR (int vector = 0; vector < VECTORS_AT_ONCE; vector++) {
                vfloat four[] = {values[output][vector], values[output + 1][vector],
                                 values[output + 2][vector], values[output + 3][vector]};
                vstore(between[(first + output) / 4] + vector * LANES, to_bytes(four, then->input_scale, 0));
            }
    }
    for (int first = 0; then && first < then->outputs; first += OUTPUTS_AT_ONCE) {
        prefetch_outputs(result, first, x + BLOCK, y);
        multiply(then, first, 1, dot_product, between[0], BLOCK, values);
        store_outputs(values, result, first, x, y);
    }
}

static void convolve_strip(const Convolution *convolution, const Image *result, Box area, int32_t *words) {
    UNROLLED_FOR (Reading reading = 0; reading < READINGS; reading++)
        if (reading == convolution->reading)
            read_strip(convolution, result, area, words, reading);
    bool dot_product = has_dot_product();
    for (ptrdiff_t row = 0; row < area.height; row++)
        for (int at = 0; at < area.width; at += BLOCK) {
            const int32_t *corner =
                words + row * convolution->layer->inputs / 4 * STRIP_STEP + at + MARGIN - 1;
            if (dot_product)
                convolve_block(convolution, result, corner, area.x + at, area.y + (int)row, true);
            else
                convolve_block(convolution, result, corner, area.x + at, area.y + (int)row, false);
        }
}

void SIMD(convolve)(const Convolution *convolution, const Image *result, int top, int bottom) {
    int strips = divide_up(result->width, STRIP), strip = round_up(divide_up(result->width, strips), BLOCK);
    int rows = min_int(bottom - top, STRIP_ROWS);
    int32_t *words = memory_allocate((size_t)(rows + 2) * (size_t)convolution->layer->inputs * STRIP_STEP);
    for (int left = 0; left < result->width; left += strip)
        for (int y = top; y < bottom; y += rows)
            convolve_strip(convolution, result,
                           (Box){left, y, round_up(min_int(strip, result->width - left), BLOCK),
                                 min_int(rows, bottom - y)},
                           words);
    memory_free(words);
}
