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

typedef struct {
    vfloat weight, power, color[4];
} Sums;

VECTOR_INLINE void accumulate(Sums *sums, vfloat weight, const vfloat color[4], vfloat power) {
    sums->weight += weight;
    sums->power += weight * power;
    UNROLLED_FOR (int channel = 0; channel < 4; channel++)
        sums->color[channel] += weight * color[channel];
}

VECTOR_INLINE void normalize(const Sums *sums, bool with_weights, Estimate *side) {
    vfloat scale = 1 / sums->weight;
    UNROLLED_FOR (int channel = 0; channel < 4; channel++)
        side->color[channel] = sums->color[channel] * scale;
    side->power = power_of(side->color) + 1e-30f;
    side->variance = TEXTURE_VARIANCE * vmax(sums->power * scale - side->power, vsplat(0));
    for (int index = 0; with_weights && index < NEIGHBOURS; index++)
        side->weights[index] *= scale;
}

// The greatest among the front surface's clean pixels two steps away; infinite when it has none.
VECTOR_INLINE vfloat clean_front_brightness(const Surfaces *surfaces, ptrdiff_t centre, const float *dilated,
                                            vfloat divide) {
    vfloat greatest = vsplat(-1), color[4];
    UNROLLED_FOR (int index = 0; index < 9; index++) {
        int x = (index % 3 - 1) * 2, y = (index / 3 - 1) * 2;
        load_color(surfaces->scene, centre + y * surfaces->stride + x, color);
        greatest = vselect(vload(dilated + y * DILATED_WIDTH + x) < divide,
                           vmax(greatest, brightness_of(color)), greatest);
    }
    return vselect(greatest > 1e-10f, greatest, vsplat(INFINITY));
}

// Averages the neighbours on each side of `divide`.
VECTOR_INLINE void estimate_sides(const Surfaces *surfaces, ptrdiff_t centre, const float *dilated,
                                  vfloat divide, vfloat front_level, vfloat back_level, Estimate sides[2]) {
    const DefocusScene *scene = surfaces->scene;
    vfloat to_glare = 1 / (GLARE * front_level), to_back_glare = 1 / (GLARE * back_level + 1e-30f);
    Sums front = {vsplat(1e-20f)}, back = front;
    for (int y = -UNMIX_REACH, index = 0; y <= UNMIX_REACH; y++) {
        UNROLLED_FOR (int x = -UNMIX_REACH; x <= UNMIX_REACH; x++, index++) {
            if (abs(x) == UNMIX_REACH && abs(y) == UNMIX_REACH) { // the corners add nothing but time
                sides[0].weights[index] = sides[1].weights[index] = vsplat(0);
                continue;
            }
            ptrdiff_t at = centre + y * surfaces->stride + x;
            vint in_front = vload(scene->radius.pixels + at) < divide;
            vint clean = (vload(dilated + y * DILATED_WIDTH + x) < divide) |
                         (vload(surfaces->eroded.pixels + at) >= divide);
            vfloat color[4];
            load_color(scene, at, color);
            // A highlight that peeps out behind the edge must not pass for the front surface's texture.
            // Nor may the rim of a bright front surface pass for that of the back.
            vfloat brightness = brightness_of(color), power = power_of(color);
            vfloat excess =
                vmax(brightness * vselect(in_front, to_glare, vkeep(brightness < front_level, to_back_glare)),
                     vsplat(1));
            vfloat weight = vselect(clean, vsplat(1), MIXED_NEIGHBOUR / (excess * excess * excess)) *
                            (1.0f / (float)(1 + x * x + y * y));
            accumulate(&front, sides[0].weights[index] = vkeep(in_front, weight), color, power);
            accumulate(&back, sides[1].weights[index] = vkeep(~in_front, weight), color, power);
        }
    }
    normalize(&front, has_payload(surfaces), &sides[0]);
    normalize(&back, has_payload(surfaces), &sides[1]);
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
VECTOR_INLINE vfloat dimming_of(const Backdrop *backdrop, vfloat radius, vfloat share, const Estimate *back) {
    vfloat likely = brightness_of(backdrop->color) / (brightness_of(back->color) + 1e-30f);
    return vselect(backdrop->found & (backdrop->radius > radius + silhouette_jump(radius)),
                   vmin(likely + (1 - share) / SHOWN_SHARE, vsplat(1)), vsplat(1));
}

void SIMD(unmix)(const Surfaces *surfaces, ptrdiff_t at, const Backdrop *backdrop, Split *split) {
    Estimate sides[2], *front = &sides[0], *back = &sides[1];
    vfloat divide = (split->front_radius + split->back_radius) / 2, color[4];
    // The backdrop comes from cleaner pixels than any that lie this close.
    vint cleaner = backdrop->found & same_surface(backdrop->radius, split->back_radius);
    vfloat front_level = clean_front_brightness(surfaces, at, split->dilated, divide);
    vfloat back_level =
        vselect(cleaner & vis_finite(front_level), brightness_of(backdrop->color), vsplat(INFINITY));
    estimate_sides(surfaces, at, split->dilated, divide, front_level, back_level, sides);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++)
        back->color[channel] = vselect(cleaner, backdrop->color[channel], back->color[channel]);
    back->power = power_of(back->color) + 1e-30f;
    front->variance += LEAST_VARIANCE * front->power;
    back->variance += LEAST_VARIANCE * back->power;

    load_color(surfaces->scene, at, color);
    vfloat share = solve_share(color, front, back, split);
    BackSource source = {backdrop, cleaner,
                         split->near_light ? dimming_of(backdrop, split->back_radius, share, back)
                                           : vsplat(1)};
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        back->color[channel] *= source.dimming;
    SIMD(divide_pixel)(surfaces, at, sides, &source, &share, &split->edge, split);
}
