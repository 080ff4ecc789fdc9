// A weights file is 16-bit words, as scripts/training/export.py writes them: levels, doubled_from, passes and
// each spacing; then for each layer its inputs, outputs and side, its weights as halves in the order
// [output][row][column][input], and its biases.
#include "weights.h"

#include "base/embed.h"
#include "base/memory.h"
#include "kernels/convert.h"
#include "kernels/digest.h"

EMBED(best_weights, "tools/svgf/learned/best.weights");
EMBED(fast_weights, "tools/svgf/learned/fast.weights");

static int next_number(const char **file) {
    *file += 2;
    return (uint8_t)(*file)[-2] | (uint8_t)(*file)[-1] << 8;
}

static float *next_floats(const char **file, int count) {
    float *values = memory_allocate((size_t)count * sizeof(float));
    SIMD(floats_from_stored)(*file, PIXEL_HALF, values, count);
    *file += (ptrdiff_t)count * 2;
    return values;
}

static NetworkLayer next_layer(const char **file) {
    // The filter's side of Winograd's F(4, 3), down the rows; convolve.simd.c has the other two.
    static const float of_rows[ROW_PRODUCTS][3] = {{1.f / 4, 0, 0},
                                                   {-1.f / 6, -1.f / 6, -1.f / 6},
                                                   {-1.f / 6, 1.f / 6, -1.f / 6},
                                                   {1.f / 24, 1.f / 12, 1.f / 6},
                                                   {1.f / 24, -1.f / 12, 1.f / 6},
                                                   {0, 0, 1}};
    NetworkLayer layer = {.inputs = next_number(file)};
    layer.outputs = next_number(file);
    layer.side = next_number(file);
    int side = layer.side, products = side == 1 ? 1 : ROW_PRODUCTS;
    float *stored = next_floats(file, layer.outputs * side * side * layer.inputs);
    float *weight = layer.weights = NEW_ARRAY(float, products *layer.outputs *layer.inputs *side);
    for (int product = 0; product < products; product++)
        for (int group = 0; group < layer.outputs; group += OUTPUT_GROUP)
            for (int tap = 0; tap < layer.inputs * side; tap++)
                for (int output = group; output < group + OUTPUT_GROUP; output++, weight++)
                    for (int row = 0; row < side; row++)
                        *weight +=
                            (side == 1 ? 1 : of_rows[product][row]) *
                            stored[((output * side + row) * side + tap % side) * layer.inputs + tap / side];
    memory_free(stored);
    layer.biases = next_floats(file, layer.outputs);
    return layer;
}

// In the file's order.
static int list_layers(Weights *weights, NetworkLayer **layers) {
    int count = 0;
    layers[count++] = &weights->first;
    layers[count++] = &weights->own;
    layers[count++] = &weights->common;
    layers[count++] = &weights->trust;
    for (int level = 0; level < weights->levels; level++)
        layers[count++] = &weights->down[level];
    for (int level = weights->doubled_from; level < weights->levels; level++)
        layers[count++] = &weights->again[level];
    for (int level = weights->levels - 1; level > 0; level--)
        layers[count++] = &weights->up[level];
    layers[count++] = &weights->last;
    layers[count++] = &weights->head;
    return count;
}

enum { MOST_NETWORK_LAYERS = 3 * MOST_LEVELS + 6 };

Weights *weights_of(Preset preset) {
    const char *file = preset == PRESET_BEST ? best_weights : fast_weights;
    Weights *weights = NEW(Weights);
    weights->levels = next_number(&file);
    weights->doubled_from = next_number(&file);
    weights->passes = next_number(&file);
    for (int pass = 0; pass < weights->passes; pass++)
        weights->spacings[pass] = next_number(&file);
    NetworkLayer *layers[MOST_NETWORK_LAYERS];
    for (int index = 0, count = list_layers(weights, layers); index < count; index++)
        *layers[index] = next_layer(&file);
    return weights;
}

void weights_free(Weights *weights) {
    NetworkLayer *layers[MOST_NETWORK_LAYERS];
    for (int index = weights ? list_layers(weights, layers) : 0; index-- > 0;) {
        memory_free(layers[index]->weights);
        memory_free(layers[index]->biases);
    }
    memory_free(weights);
}

char *weights_name(void) {
    Digest digest = digest_join(digest_of_bytes(best_weights, (size_t)(best_weights_end - best_weights)),
                                digest_of_bytes(fast_weights, (size_t)(fast_weights_end - fast_weights)));
    return string_format("weights %016llx", (unsigned long long)digest.low);
}
