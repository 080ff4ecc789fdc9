// Divides a mixed pixel's values between its two surfaces, once the share and an estimate of each are known.
#include "unmix.h"

// The back surface's value is a weighted sum of the neighbours' and the backdrop's.
typedef struct {
    vfloat neighbours[NEIGHBOURS], backdrop;
} Recipe;

VECTOR_INLINE void make_recipe(const Estimate sides[2], vint from_backdrop, vfloat dimming, vfloat share,
                               vfloat gain, Recipe *recipe) {
    vfloat of_back = (1 - gain * (1 - share)) * dimming, of_front = -gain * share;
    recipe->backdrop = vkeep(from_backdrop, of_back);
    UNROLLED_FOR (int index = 0; index < NEIGHBOURS; index++)
        recipe->neighbours[index] =
            of_front * sides[0].weights[index] + vkeep(~from_backdrop, of_back * sides[1].weights[index]);
    recipe->neighbours[NEIGHBOURS / 2] += gain;
}

VECTOR_INLINE vfloat follow_recipe(const Recipe *recipe, const float *centre, ptrdiff_t stride) {
    enum { SIDE = 2 * UNMIX_REACH + 1 };
    vfloat columns[SIDE] = {0};
    UNROLLED_FOR (int y = 0; y < SIDE; y++)
        UNROLLED_FOR (int x = 0; x < SIDE; x++)
            columns[x] += recipe->neighbours[y * SIDE + x] *
                          vload(centre + (y - UNMIX_REACH) * stride + x - UNMIX_REACH);
    UNROLLED_FOR (int x = 1; x < SIDE; x++)
        columns[0] += columns[x];
    return columns[0];
}

void SIMD(divide_pixel)(const Surfaces *surfaces, ptrdiff_t at, const Estimate sides[2],
                        const BackSource *source, const vfloat *share, const vint *solved, Split *split) {
    const Estimate *front = &sides[0], *back = &sides[1];
    vfloat color[4], limits[4], behind[4], rest = 1 - *share;
    vint lanes = *solved;
    load_color(surfaces->scene, at, color);
    // What the mix does not explain goes to each surface in proportion to how unsure its part is.
    vfloat gain = rest * back->variance / (*share * *share * front->variance + rest * rest * back->variance);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        vfloat own = color[channel];
        behind[channel] =
            back->color[channel] + gain * (own - vmix(back->color[channel], front->color[channel], *share));
        vfloat seen = rest * behind[channel];
        // Neither sample may go negative. As a factor, this keeps the blur linear in the values.
        limits[channel] =
            vselect((own >= 0) & (seen > own), own / seen, vkeep((seen >= 0) | (own < 0), vsplat(1)));
        lanes &= vis_finite(seen);
    }
    split->share = vselect(lanes, *share, split->share);
    for (int channel = 0; channel < surfaces->own_count; channel++) {
        float *to = split->back + channel * PATCH;
        vstore(to, vselect(lanes, behind[channel] * limits[channel], vload(to)));
    }
    if (!has_payload(surfaces))
        return;
    for (int is_matte = 0; is_matte < 2; is_matte++) {
        ValueSet values = is_matte ? surfaces->mattes : ~surfaces->mattes;
        values &= value_bit(surfaces->value_count) - value_bit(surfaces->own_count);
        if (!values)
            continue;
        Recipe recipe;
        make_recipe(sides, source->from_backdrop, is_matte ? vsplat(1) : source->dimming, *share, gain,
                    &recipe);
        while (values) {
            int index = value_take(&values);
            const Value *value = &surfaces->values[index];
            vfloat sum = follow_recipe(&recipe, value->pixels + at, surfaces->stride);
            if (source->backdrop)
                sum += recipe.backdrop * source->backdrop->values[index];
            float *to = split->back + index * PATCH;
            vstore(to, vselect(lanes & vis_finite(sum), sum * limits[value->channel], vload(to)));
        }
    }
}
