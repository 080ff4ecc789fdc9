// Down the rows this is Winograd's minimal filtering, F(4, 3):
// six products give four rows, which halves the arithmetic.
#include "convolve.h"

#include "base/memory.h"
#include "multiply.h"
#include "simd/half.h"

enum {
    ROWS = CONVOLVED_ROWS,
    BLOCK = VECTORS_AT_ONCE * LANES, // pixels that are multiplied together
    STRIP = 240,                     // and that are read together
    STRIP_STEP = STRIP + 2 * 16
};

typedef struct {
    _Alignas(64) float products[ROW_PRODUCTS][MOST_WIDTH][BLOCK];
    float rows[ROWS][MOST_WIDTH][BLOCK];
    float transformed[]; // [product][input][STRIP_STEP]
} Scratch;

// One channel of one row of the input. `second` is the row below it if that is halved, and else the coarse
// one.
typedef struct {
    const uint16_t *first, *second;
} Source;

VECTOR_INLINE vfloat input_at(Source source, ptrdiff_t x, float least, bool halved, bool joined) {
    if (halved) {
        vfloat left = rectify(vload_half(source.first + 2 * x)) + rectify(vload_half(source.second + 2 * x));
        vfloat right = rectify(vload_half(source.first + 2 * x + LANES)) +
                       rectify(vload_half(source.second + 2 * x + LANES));
        return (veven(left, right) + vodd(left, right)) / 4;
    }
    vfloat value = vload_half(source.first + x);
    if (joined) {
        vfloat coarse = vload_half(source.second + x / 2);
        value = rectify(value) + vzip_low(coarse, coarse);
    }
    return vmax(value, vsplat(least));
}

VECTOR_INLINE void transform_strip(const Convolution *convolution, const Image *result, int left, int count,
                                   int top, float *transformed, bool halved, bool joined) {
    ptrdiff_t step = (ptrdiff_t)convolution->layer->inputs * STRIP_STEP;
    int width = result->width;
    float least = convolution->linear ? -HALF_LARGEST : 0;
    for (int channel = 0; channel < convolution->layer->inputs; channel++) {
        Source sources[ROW_PRODUCTS];
        vint present[ROW_PRODUCTS];
        UNROLLED_FOR (int row = 0; row < ROW_PRODUCTS; row++) {
            int y = clamp_int(top + row - 1, 0, result->height - 1);
            present[row] = vsplat_int(-(y == top + row - 1));
            sources[row].first = image_halves(convolution->input, channel, halved ? 2 * y : y);
            sources[row].second = halved   ? image_halves(convolution->input, channel, 2 * y + 1)
                                  : joined ? image_halves(convolution->coarse, channel, y / 2)
                                           : sources[row].first;
        }
        for (int x = left - LANES; x <= left + count; x += LANES) {
            vint inside = (vuint)(vlanes_int() + x) < (unsigned)width;
            vfloat in[ROW_PRODUCTS];
            UNROLLED_FOR (int row = 0; row < ROW_PRODUCTS; row++)
                in[row] = vkeep(inside & present[row],
                                input_at(sources[row], x >= 0 && x < width ? x : 0, least, halved, joined));
            float *to = transformed + channel * STRIP_STEP + 16 + x - left;
            vfloat even = in[4] - 4 * in[2], odd = in[3] - 4 * in[1], outer = in[4] - in[2],
                   inner = 2 * (in[3] - in[1]);
            vstore(to, 4 * in[0] - 5 * in[2] + in[4]);
            vstore(to + step, even + odd);
            vstore(to + 2 * step, even - odd);
            vstore(to + 3 * step, outer + inner);
            vstore(to + 4 * step, outer - inner);
            vstore(to + 5 * step, 4 * in[1] - 5 * in[3] + in[5]);
        }
    }
}

static void products_to_rows(const NetworkLayer *layer, float least, Scratch *scratch) {
    for (int output = 0; output < layer->outputs; output++)
        UNROLLED_FOR (int x = 0; x < BLOCK; x += LANES) {
            vfloat in[ROW_PRODUCTS];
            UNROLLED_FOR (int product = 0; product < ROW_PRODUCTS; product++)
                in[product] = vload(scratch->products[product][output] + x);
            vfloat sum = in[1] + in[2] + layer->biases[output],
                   difference = in[1] - in[2] + layer->biases[output];
            vfloat far_sum = in[3] + in[4], far_difference = in[3] - in[4];
            vfloat rows[ROWS] = {in[0] + sum + far_sum, difference + 2 * far_difference, sum + 4 * far_sum,
                                 difference + 8 * far_difference + in[5]};
            UNROLLED_FOR (int row = 0; row < ROWS; row++)
                vstore(scratch->rows[row][output] + x, vmax(rows[row], vsplat(least)));
        }
}

static void convolve_block(const Convolution *convolution, const Image *result, const float *transformed,
                           int left, int top, Scratch *scratch) {
    const NetworkLayer *layer = convolution->layer, *then = convolution->then;
    for (int product = 0; product < ROW_PRODUCTS; product++)
        multiply(layer, product, 3, VECTORS_AT_ONCE,
                 transformed + (ptrdiff_t)product * layer->inputs * STRIP_STEP, STRIP_STEP,
                 scratch->products[product][0], BLOCK);
    products_to_rows(layer, then ? 0 : -HALF_LARGEST, scratch);
    for (int row = 0; row < ROWS && top + row < result->height; row++) {
        float(*values)[BLOCK] = then ? scratch->products[0] : scratch->rows[row];
        if (then)
            multiply(then, 0, 1, VECTORS_AT_ONCE, scratch->rows[row][0], BLOCK, values[0], BLOCK);
        uint16_t *to = image_halves(result, 0, top + row) + left;
        ptrdiff_t step = result->channel_step;
        int outputs = (then ? then : layer)->outputs, count = result->width - left;
        for (int output = 0; output < outputs; output++, to += step) {
            float bias = then ? then->biases[output] : 0;
            UNROLLED_FOR (int x = 0; x < BLOCK; x += LANES)
                if (x < count)
                    vstore_fitting_half(to + x, vload(values[output] + x) + bias);
        }
    }
}

void SIMD(convolve)(const Convolution *convolution, const Image *result, int top, int bottom) {
    const NetworkLayer *layer = convolution->layer;
    int strip = round_up(divide_up(result->width, divide_up(result->width, STRIP)), BLOCK);
#pragma omp parallel if (result->width * (bottom - top) > ROWS * STRIP)
    {
        Scratch *scratch = memory_allocate(sizeof(Scratch) +
                                           (size_t)layer->inputs * ROW_PRODUCTS * STRIP_STEP * sizeof(float));
#pragma omp for collapse(2) schedule(guided) nowait
        for (int y = top; y < bottom; y += ROWS)
            for (int left = 0; left < result->width; left += strip) {
                int count = round_up(min_int(strip, result->width - left), BLOCK);
                if (convolution->halved)
                    transform_strip(convolution, result, left, count, y, scratch->transformed, true, false);
                else if (convolution->coarse)
                    transform_strip(convolution, result, left, count, y, scratch->transformed, false, true);
                else
                    transform_strip(convolution, result, left, count, y, scratch->transformed, false, false);
                for (int x = 0; x < count; x += BLOCK)
                    convolve_block(convolution, result, scratch->transformed + 16 + x, left + x, y, scratch);
            }
        memory_free(scratch);
    }
}
