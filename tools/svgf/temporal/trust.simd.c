// The frames' network. It looks at each neighbour alone, and then again beside the mean of them all, which
// tells it what differences are usual here.
#include "svgf/learned/multiply.h"
#include "tile.h"

enum { VECTORS = 2, RUN = VECTORS * LANES };

typedef float Run[COMPARISONS][RUN];

static void apply(const NetworkLayer *layer, const float *from, ptrdiff_t step, Run to) {
    multiply(layer, 0, 1, VECTORS, from, step, to[0], RUN);
}

void SIMD(tile_trust)(const Weights *weights, int neighbours, float *comparisons, const float *seen,
                      float *trust) {
    for (int block = 0; block < BLOCK_COUNT; block += RUN) {
        _Alignas(64) Run usual = {0}, common, hidden, result;
        vfloat share[VECTORS];
        for (int vector = 0; vector < VECTORS; vector++) {
            vfloat total = vsplat(1e-3f);
            for (int frame = 0; frame < neighbours; frame++)
                total += vload(seen + frame * BLOCK_COUNT + block + vector * LANES);
            share[vector] = 1 / total;
        }
        for (int frame = 0; frame < neighbours; frame++) {
            float *own = comparisons + frame * COMPARISONS * BLOCK_COUNT + block;
            apply(&weights->first, own, BLOCK_COUNT, hidden);
            for (int index = 0; index < COMPARISONS; index++)
                UNROLLED_FOR (int x = 0; x < RUN; x += LANES) {
                    vfloat value = rectify(vload(hidden[index] + x) + weights->first.biases[index]);
                    vstore(own + index * BLOCK_COUNT + x, value);
                    vstore(usual[index] + x,
                           vload(usual[index] + x) +
                               value * vload(seen + frame * BLOCK_COUNT + block + x) * share[x / LANES]);
                }
        }
        apply(&weights->common, usual[0], RUN, common);
        for (int frame = 0; frame < neighbours; frame++) {
            apply(&weights->own, comparisons + frame * COMPARISONS * BLOCK_COUNT + block, BLOCK_COUNT,
                  hidden);
            for (int index = 0; index < COMPARISONS; index++)
                UNROLLED_FOR (int x = 0; x < RUN; x += LANES)
                    vstore(hidden[index] + x,
                           rectify(vload(hidden[index] + x) + vload(common[index] + x) +
                                   (weights->own.biases[index] + weights->common.biases[index])));
            apply(&weights->trust, hidden[0], RUN, result);
            for (int index = 0; index < TRUSTS; index++)
                UNROLLED_FOR (int x = 0; x < RUN; x += LANES)
                    vstore(trust + (frame * TRUSTS + index) * BLOCK_COUNT + block + x,
                           vload(result[index] + x) + weights->trust.biases[index]);
        }
    }
}
