// The frames' network. It looks at each neighbour alone, and then again beside the mean of them all, which
// tells it what differences are usual here.
#include "svgf/learned/activation.h"
#include "tile.h"

// `from` is [input][`step`]. `inputs` and `outputs` must be constants.
VECTOR_INLINE void apply(const FloatLayer *layer, int inputs, const float *from, ptrdiff_t step, int outputs,
                         vfloat *results) {
    UNROLLED_FOR (int output = 0; output < outputs; output++)
        results[output] = vsplat(layer->biases[output]);
#pragma GCC unroll 1
    for (ptrdiff_t input = 0; input < inputs; input++) {
        vfloat value = vload(from + input * step);
        UNROLLED_FOR (int output = 0; output < outputs; output++)
            results[output] += layer->weights[(ptrdiff_t)output * inputs + input] * value;
    }
}

void SIMD(tile_trust)(const Weights *weights, int neighbours, const float *comparisons, const float *seen,
                      float *trust) {
    for (int block = 0; block < BLOCK_COUNT; block += LANES) {
        vfloat alone[2 * MOST_REACH][TRUST_WIDTH], usual[TRUST_WIDTH] = {0}, common[TRUST_WIDTH],
                                                   values[TRUST_WIDTH];
        vfloat total = vsplat(1e-3f);
        for (int frame = 0; frame < neighbours; frame++)
            total += vload(seen + frame * BLOCK_COUNT + block);
        for (int frame = 0; frame < neighbours; frame++) {
            apply(&weights->first, COMPARISONS, comparisons + frame * COMPARISONS * BLOCK_COUNT + block,
                  BLOCK_COUNT, TRUST_WIDTH, values);
            vfloat share = vload(seen + frame * BLOCK_COUNT + block) / total;
            UNROLLED_FOR (int index = 0; index < TRUST_WIDTH; index++) {
                alone[frame][index] = rectify(values[index]);
                usual[index] += alone[frame][index] * share;
            }
        }
        apply(&weights->common, TRUST_WIDTH, (const float *)usual, LANES, TRUST_WIDTH, common);
        for (int frame = 0; frame < neighbours; frame++) {
            apply(&weights->own, TRUST_WIDTH, (const float *)alone[frame], LANES, TRUST_WIDTH, values);
            UNROLLED_FOR (int index = 0; index < TRUST_WIDTH; index++)
                alone[frame][index] = rectify(values[index] + common[index]);
            apply(&weights->trust, TRUST_WIDTH, (const float *)alone[frame], LANES, TRUSTS, values);
            UNROLLED_FOR (int index = 0; index < TRUSTS; index++)
                vstore(trust + (frame * TRUSTS + index) * BLOCK_COUNT + block, values[index]);
        }
    }
}
