// A weights file is 16-bit words, as scripts/training/export.py writes them: levels, doubled_from, passes and
// each spacing, and then the layers. A FloatLayer has its inputs and outputs, and its weights and biases as
// halves. A ByteLayer has its inputs, outputs, side and zero; as halves, what 1 stands for in an input and in
// each output's weights, and the biases; and then the weights as bytes, [output][row][column][input].
#include "weights.h"

#include <string.h>

#include "base/embed.h"
#include "base/memory.h"
#include "kernels/convert.h"
#include "kernels/digest.h"

EMBED(best_weights, "tools/svgf/learned/best.weights");
EMBED(fast_weights, "tools/svgf/learned/fast.weights");
EMBED(best_aliased_weights, "tools/svgf/learned/best_aliased.weights");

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

static FloatLayer next_float_layer(const char **file) {
    int inputs = next_number(file), outputs = next_number(file);
    FloatLayer layer = {.weights = next_floats(file, inputs * outputs)};
    layer.biases = next_floats(file, outputs);
    return layer;
}

static ByteLayer next_byte_layer(const char **file) {
    ByteLayer layer = {.inputs = next_number(file)};
    layer.outputs = next_number(file);
    int side = next_number(file), words = layer.inputs / 4, taps = side * side * words;
    layer.zero = next_number(file);
    float *step = next_floats(file, 1);
    layer.input_scale = 1 / *step;
    layer.scales = next_floats(file, layer.outputs);
    layer.biases = next_floats(file, layer.outputs);
    layer.weights = NEW_ARRAY(int32_t, layer.outputs * taps);
    layer.offsets = NEW_ARRAY(int32_t, layer.outputs);
    for (int output = 0; output < layer.outputs; output++) {
        layer.scales[output] *= *step;
        int within = output % OUTPUT_GROUP;
        int32_t *weights = layer.weights + (ptrdiff_t)(output - within) * taps + within;
        for (int tap = 0; tap < side * side; tap++)
            for (ptrdiff_t word = 0; word < words; word++, *file += 4) {
                memcpy(weights + ((tap / side * words + word) * side + tap % side) * OUTPUT_GROUP, *file, 4);
                for (int index = 0; index < 4; index++)
                    layer.offsets[output] -= layer.zero * (int8_t)(*file)[index];
            }
    }
    memory_free(step);
    return layer;
}

enum { FLOAT_LAYERS = 4, MOST_BYTE_LAYERS = 3 * MOST_LEVELS + 2 };

// In the file's order.
typedef struct {
    FloatLayer *floats[FLOAT_LAYERS];
    ByteLayer *bytes[MOST_BYTE_LAYERS];
    int byte_count;
} Layers;

static Layers list_layers(Weights *weights) {
    Layers layers = {{&weights->first, &weights->own, &weights->common, &weights->trust}};
    for (int level = 0; level < weights->levels; level++)
        layers.bytes[layers.byte_count++] = &weights->down[level];
    for (int level = weights->doubled_from; level < weights->levels; level++)
        layers.bytes[layers.byte_count++] = &weights->again[level];
    for (int level = weights->levels - 1; level > 0; level--)
        layers.bytes[layers.byte_count++] = &weights->up[level];
    layers.bytes[layers.byte_count++] = &weights->last;
    layers.bytes[layers.byte_count++] = &weights->head;
    return layers;
}

Weights *weights_of(Preset preset, float aliasing) {
    const char *file = preset != PRESET_BEST ? fast_weights
                       : aliasing > 0.5f     ? best_aliased_weights
                                             : best_weights;
    Weights *weights = NEW(Weights);
    weights->levels = next_number(&file);
    weights->doubled_from = next_number(&file);
    weights->passes = next_number(&file);
    for (int pass = 0; pass < weights->passes; pass++)
        weights->spacings[pass] = next_number(&file);
    Layers layers = list_layers(weights);
    for (int index = 0; index < FLOAT_LAYERS; index++)
        *layers.floats[index] = next_float_layer(&file);
    for (int index = 0; index < layers.byte_count; index++)
        *layers.bytes[index] = next_byte_layer(&file);
    return weights;
}

void weights_free(Weights *weights) {
    if (!weights)
        return;
    Layers layers = list_layers(weights);
    for (int index = 0; index < FLOAT_LAYERS; index++) {
        memory_free(layers.floats[index]->weights);
        memory_free(layers.floats[index]->biases);
    }
    for (int index = 0; index < layers.byte_count; index++) {
        memory_free(layers.bytes[index]->weights);
        memory_free(layers.bytes[index]->offsets);
        memory_free(layers.bytes[index]->scales);
        memory_free(layers.bytes[index]->biases);
    }
    memory_free(weights);
}

char *weights_name(void) {
    const char *files[][2] = {{best_weights, best_weights_end},
                              {best_aliased_weights, best_aliased_weights_end},
                              {fast_weights, fast_weights_end}};
    Digest digest = {0};
    for (int index = 0; index < COUNT_OF(files); index++)
        digest = digest_join(digest,
                             digest_of_bytes(files[index][0], (size_t)(files[index][1] - files[index][0])));
    return string_format("weights %016llx", (unsigned long long)digest.low);
}
