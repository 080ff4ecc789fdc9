// Written in the sum s and difference d of the two pictures, SSIM is
//     (1 - 2 mean(d)^2 / (mean(s)^2 + mean(d)^2 + 2 C1)) * (1 - 2 var(d) / (var(s) + var(d) + 2 C2)),
// which takes four blurs, not five, and is exactly 1 wherever they are equal.
#include "ssim.h"

#include "curves.h"

// The paper's (0.01 L)^2 and (0.03 L)^2, for a range L of 1.
#define C1 1e-4f
#define C2 9e-4f

enum { SUM, DIFFERENCE, SUM_SQUARED, DIFFERENCE_SQUARED, MOMENT_COUNT };

VECTOR_INLINE vfloat dissimilarity(float *const moments[], int at) {
    vfloat sum = vload(moments[SUM] + at), difference = vload(moments[DIFFERENCE] + at);
    sum *= sum;
    difference *= difference;
    vfloat sum_variance = vmax(vload(moments[SUM_SQUARED] + at) - sum, vsplat(0));
    vfloat difference_variance = vmax(vload(moments[DIFFERENCE_SQUARED] + at) - difference, vsplat(0));
    vfloat level = 2 * difference / (sum + difference + 2 * C1);
    vfloat structure = 2 * difference_variance / (sum_variance + difference_variance + 2 * C2);
    // Signed data can make both factors negative, and their product would score a negated picture as equal.
    level = vmin(level, vsplat(1));
    return level + structure - level * structure;
}

double SIMD(ssim_tile)(const Tile *tile, const void *settings) {
    const SsimSettings *ssim = settings;
    FOR_TILE_AND_MARGIN(at, tile) {
        vfloat test = vload(tile->test[0] + at), reference = vload(tile->reference[0] + at);
        vdrop_non_finite(&test, &reference);
        test = vcurve(test, ssim->kind);
        reference = vcurve(reference, ssim->kind);
        vfloat sum = test + reference, difference = test - reference;
        vstore(tile->work[SUM] + at, sum);
        vstore(tile->work[DIFFERENCE] + at, difference);
        vstore(tile->work[SUM_SQUARED] + at, sum * sum);
        vstore(tile->work[DIFFERENCE_SQUARED] + at, difference * difference);
    }
    for (int moment = 0; moment < MOMENT_COUNT; moment++)
        tile_blur(tile, &ssim->window, tile->work[moment], tile->work[moment]);
    vfloat total = {0};
    for (int y = 0; y < tile->height; y++)
        for (int x = 0; x < tile->width; x += LANES)
            total += vkeep(vlanes_int() < tile->width - x, dissimilarity(tile->work, y * TILE_STRIDE + x));
    return vsum(total);
}
