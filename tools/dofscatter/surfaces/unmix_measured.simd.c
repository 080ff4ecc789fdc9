// Where coverage is measured, only the colours of the two surfaces are unknown. In fur no pixel shows either
// one alone, so both come from a regression of the neighbours' colours on their coverage.
#include "unmix.h"

// The line is flattened by this much variance of the share, and by more as it leaves more of the colour
// unexplained: texture behind faint hair must not pass for the hair's colour.
#define LEAST_RIDGE 0.001f
#define TEXTURE_RIDGE 0.1f
// Of the back surface's estimate, over the front's. An error that is given to it is blurred away.
#define BACK_VARIANCE 16.0f

typedef struct {
    vfloat power, weight, share,
        squared; // sums over the neighbours: of the squared colour, of 1, of the share and of its square
    vfloat color[2][4]; // of the colour, and of the colour times the share
} Moments;

// Also gives the neighbour's weight and share.
VECTOR_INLINE void add_neighbour(const Surfaces *surfaces, ptrdiff_t at, vfloat divide, float closeness,
                                 Moments *sums, vfloat *its_weight, vfloat *its_share) {
    const DefocusScene *scene = surfaces->scene;
    vfloat share = vload(scene->coverage->share.pixels + at), radius = vload(scene->radius.pixels + at),
           color[4];
    vfloat other = vload(scene->coverage->other_radius.pixels + at);
    vfloat weight = vkeep(share > SHARE_HIGHLIGHT, vsplat(closeness));
    share = vmax(share, vsplat(0));
    // The neighbour's two surfaces may both lie on one side of this pixel's.
    share = vkeep(vmin(radius, other) < divide, share) + vkeep(vmax(radius, other) < divide, 1 - share);
    load_color(scene, at, color);
    *its_weight = weight;
    *its_share = share;
    sums->power += weight * power_of(color);
    sums->weight += weight;
    sums->share += weight * share;
    sums->squared += weight * share * share;
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        sums->color[0][channel] += weight * color[channel];
        sums->color[1][channel] += weight * share * color[channel];
    }
}

// The line through the neighbours, at shares of 1 and 0. The sides' weights come as the neighbours' own
// weights and shares.
VECTOR_INLINE void fit_line(const Moments *sums, vfloat ridge, bool with_weights, Estimate sides[2]) {
    vfloat scale = 1 / sums->weight, share = sums->share * scale,
           to_slope = 1 / (sums->squared * scale - share * share + ridge);
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        vfloat mean = sums->color[0][channel] * scale,
               slope = (sums->color[1][channel] * scale - share * mean) * to_slope;
        sides[1].color[channel] = mean - share * slope;
        sides[0].color[channel] = sides[1].color[channel] + slope;
    }
    for (int index = 0; with_weights && index < NEIGHBOURS; index++) {
        vfloat mean = sides[0].weights[index] * scale,
               slope = mean * (sides[1].weights[index] - share) * to_slope;
        sides[1].weights[index] = mean - share * slope;
        sides[0].weights[index] = sides[1].weights[index] + slope;
    }
}

// As a part of the colour's mean square.
VECTOR_INLINE vfloat unexplained_power(const Moments *sums) {
    vfloat scale = 1 / sums->weight, share = sums->share * scale, mean[4], covariance[4];
    UNROLLED_FOR (int channel = 0; channel < 3; channel++) {
        mean[channel] = sums->color[0][channel] * scale;
        covariance[channel] = sums->color[1][channel] * scale - share * mean[channel];
    }
    vfloat spread = vmax(sums->squared * scale - share * share, vsplat(1e-5f)),
           power = sums->power * scale + 1e-30f;
    return vclamp(1 - (power_of(mean) + power_of(covariance) / spread) / power, 0, 1);
}

void SIMD(unmix_measured)(const Surfaces *surfaces, ptrdiff_t at, const vint *lanes, Split *split) {
    Estimate sides[2];
    vfloat divide = (split->front_radius + split->back_radius) / 2,
           share = vload(surfaces->scene->coverage->share.pixels + at);
    Moments sums = {.weight = vsplat(1e-20f)};
    for (int y = -UNMIX_REACH, index = 0; y <= UNMIX_REACH; y++)
        for (int x = -UNMIX_REACH; x <= UNMIX_REACH; x++, index++)
            add_neighbour(surfaces, at + y * surfaces->stride + x, divide, 1 / (2 + (float)(x * x + y * y)),
                          &sums, &sides[0].weights[index], &sides[1].weights[index]);
    fit_line(&sums, LEAST_RIDGE + TEXTURE_RIDGE * unexplained_power(&sums), has_payload(surfaces), sides);
    sides[0].variance = power_of(sides[0].color) + 1e-30f;
    sides[1].variance = BACK_VARIANCE * power_of(sides[1].color) + 1e-30f;
    SIMD(divide_pixel)(surfaces, at, sides, &(BackSource){.dimming = vsplat(1)}, &share, lanes, split);
}
