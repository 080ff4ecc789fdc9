// Colour is antialiased and depth is not, so a silhouette pixel mixes two surfaces under one radius. With F
// and B estimated from clean neighbours, the share of F is the least-squares solution of c = share F + (1 -
// share) B, as in Smith and Blinn, "Blue Screen Matting" (1996), pulled toward what the depth says where F
// and B are alike.
#include "unmix.h"

#define MIXED_NEIGHBOUR                                                                                      \
    0.1f // the weight of a neighbour that touches the other surface; thin things have no others
#define LEAST_VARIANCE                                                                                       \
    0.01f // an estimate's squared error, over its squared size, in the flattest surroundings
#define TEXTURE_VARIANCE 3.0f // and what the variance of the neighbours adds to it
#define ALPHA_WEIGHT 10.0f    // alpha has no texture or noise, so where it differs it decides
#define DISTANT_PULL 100.0f   // a pixel two away from the edge holds about a hundredth of the other surface
#define LEAST_OWN_SHARE                                                                                      \
    0.4f // depth is sampled at the centre, whose surface covers about half the pixel or more

#define SHOWN_SHARE 0.1f // of a pixel, from which the back surface is seen and not guessed
#define GLARE 2.0f       // times the front surface's brightness is too much to be its texture

VECTOR_INLINE void accumulate(Estimate *sum, vfloat weight, const vfloat color[4], const vfloat values[4],
                              bool has_payload) {
    sum->power += weight * power_of(color);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        sum->color[channel] += weight * color[channel];
        if (has_payload)
            sum->values[channel] += weight * values[channel];
    }
}

VECTOR_INLINE void normalize(Estimate *sum, vfloat total, bool has_payload) {
    vfloat scale = 1 / total, mean_power = sum->power * scale;
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        sum->color[channel] *= scale;
        sum->values[channel] = has_payload ? sum->values[channel] * scale : sum->color[channel];
    }
    sum->power = power_of(sum->color) + 1e-30f;
    sum->variance = TEXTURE_VARIANCE * vmax(mean_power - sum->power, vsplat(0));
}

// The greatest among the front surface's clean pixels two steps away; infinite when it has none.
VECTOR_INLINE vfloat clean_front_brightness(const Surfaces *surfaces, ptrdiff_t centre, vfloat divide) {
    vfloat greatest = vsplat(-1), color[4];
    UNROLLED_FOR (int index = 0; index < 9; index++) {
        ptrdiff_t at = centre + (index / 3 - 1) * 2 * surfaces->parts.stride + (index % 3 - 1) * 2;
        load_planes(surfaces->scene->color, at, color);
        greatest = vselect(vload(surfaces->dilated.pixels + at) < divide,
                           vmax(greatest, brightness_of(color)), greatest);
    }
    return vselect(greatest > 1e-10f, greatest, vsplat(INFINITY));
}

// Averages the 5x5 neighbours on each side of `divide`.
VECTOR_INLINE void estimate_sides(const Surfaces *surfaces, ptrdiff_t centre, vfloat divide,
                                  vfloat front_level, vfloat back_level, bool has_payload, Estimate *front,
                                  Estimate *back) {
    const DefocusScene *scene = surfaces->scene;
    vfloat to_glare = 1 / (GLARE * front_level), to_back_glare = 1 / (GLARE * back_level + 1e-30f);
    vfloat front_total = vsplat(1e-20f), back_total = front_total;
    *front = *back = (Estimate){0};
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            ptrdiff_t at = centre + y * scene->radius.stride + x;
            vint in_front = vload(scene->radius.pixels + at) < divide;
            vint clean = (vload(surfaces->dilated.pixels + at) < divide) |
                         (vload(surfaces->eroded.pixels + at) >= divide);
            float closeness = 1.0f / (float)(1 + x * x + y * y);
            vfloat weight = vselect(clean, vsplat(closeness), vsplat(MIXED_NEIGHBOUR * closeness)), color[4],
                   values[4];
            load_planes(scene->color, at, color);
            load_planes(surfaces->values, at, values);
            // A highlight that peeps out behind the edge must not pass for the front surface's texture.
            // Nor may the rim of a bright front surface pass for that of the back.
            vfloat brightness = brightness_of(color);
            vfloat excess =
                vmax(brightness * vselect(in_front, to_glare, vkeep(brightness < front_level, to_back_glare)),
                     vsplat(1));
            weight = vselect(~clean, weight / (excess * excess * excess), weight);
            accumulate(front, vkeep(in_front, weight), color, values, has_payload);
            accumulate(back, vkeep(~in_front, weight), color, values, has_payload);
            front_total += vkeep(in_front, weight);
            back_total += vkeep(~in_front, weight);
        }
    }
    normalize(front, front_total, has_payload);
    normalize(back, back_total, has_payload);
}

VECTOR_INLINE vfloat solve_share(const vfloat color[4], const Estimate *front, const Estimate *back,
                                 const Split *split) {
    vfloat along = {0}, contrast = {0}, alpha_weight = ALPHA_WEIGHT * (front->power + back->power);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        vfloat difference = front->color[channel] - back->color[channel],
               weighed = channel < 3 ? difference : difference * alpha_weight;
        along += weighed * (color[channel] - back->color[channel]);
        contrast += weighed * difference;
    }
    vfloat pull = vselect(split->depth_is_front, front->variance, back->variance) *
                  vselect(split->touches, vsplat(1), vsplat(DISTANT_PULL));
    vfloat share = (along + vkeep(split->depth_is_front, pull)) / (contrast + pull);
    // Beside something far brighter behind, light that the front surface cannot explain needs a part of the
    // pixel.
    vfloat unexplained = vmax(power_of(color) - GLARE * GLARE * front->power, vsplat(0));
    vfloat most =
        1 - vkeep(back->variance > GLARE * GLARE * front->variance, vsqrt(unexplained / back->variance));
    return vselect(split->depth_is_front, vclamp(vmin(share, most), LEAST_OWN_SHARE, 1),
                   vclamp(share, 0, 1 - LEAST_OWN_SHARE));
}

// A small light beside the edge is not taken to go on under pixels that show none of it, unless it is a
// glimpse of the backdrop itself.
VECTOR_INLINE void dim_unseen(const Backdrop *backdrop, vfloat radius, vfloat share, Estimate *back) {
    vfloat likely = brightness_of(backdrop->color) / (brightness_of(back->color) + 1e-30f);
    likely = vselect(backdrop->found & (backdrop->radius > radius + silhouette_jump(radius)),
                     vmin(likely + (1 - share) / SHOWN_SHARE, vsplat(1)), vsplat(1));
    UNROLLED_FOR (int channel = 0; channel < 3; channel++) {
        back->color[channel] *= likely;
        back->values[channel] *= likely;
    }
}

void SIMD(unmix)(const Surfaces *surfaces, ptrdiff_t at, const Backdrop *backdrop, Split *split) {
    Estimate front, back;
    vfloat divide = (split->front_radius + split->back_radius) / 2, color[4];
    // The backdrop comes from cleaner pixels than any that lie this close.
    vint cleaner = backdrop->found & same_surface(backdrop->radius, split->back_radius);
    vfloat front_level = clean_front_brightness(surfaces, at, divide);
    vfloat back_level =
        vselect(cleaner & vis_finite(front_level), brightness_of(backdrop->color), vsplat(INFINITY));
    if (surfaces->scene->payload)
        estimate_sides(surfaces, at, divide, front_level, back_level, true, &front, &back);
    else
        estimate_sides(surfaces, at, divide, front_level, back_level, false, &front, &back);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        back.color[channel] = vselect(cleaner, backdrop->color[channel], back.color[channel]);
        back.values[channel] = vselect(cleaner, backdrop->values[channel], back.values[channel]);
    }
    back.power = power_of(back.color) + 1e-30f;
    front.variance += LEAST_VARIANCE * front.power;
    back.variance += LEAST_VARIANCE * back.power;

    load_planes(surfaces->scene->color, at, color);
    vfloat share = solve_share(color, &front, &back, split);
    if (split->near_light && !surfaces->settings->payload_is_coverage)
        dim_unseen(backdrop, split->back_radius, share, &back);
    divide_pixel(surfaces, at, &front, &back, share, split->edge, split);
}
