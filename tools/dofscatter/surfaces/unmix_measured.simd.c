// Where coverage is measured, only the colours of the two surfaces are unknown. In fur no pixel shows either
// one alone, so both come from a regression of the neighbours' colours on their coverage.
#include "unmix.h"

enum { REACH = 2 };

// The line is flattened by this much variance of the share, and by more as it leaves more of the colour
// unexplained: texture behind faint hair must not pass for the hair's colour.
#define LEAST_RIDGE 0.001f
#define TEXTURE_RIDGE 0.1f
// Of the back surface's estimate, over the front's. An error that is given to it is blurred away.
#define BACK_VARIANCE 16.0f

typedef struct {
    vfloat power, weight, share,
        squared; // sums over the neighbours: of the squared colour, of 1, of the share and of its square
    vfloat color[2][4], values[2][4]; // of the colour, and of the colour times the share
} Moments;

VECTOR_INLINE void add_neighbour(const Surfaces *surfaces, ptrdiff_t at, vfloat divide, float closeness,
                                 bool has_payload, Moments *sums) {
    const DefocusScene *scene = surfaces->scene;
    vfloat share = vload(scene->coverage->share.pixels + at), radius = vload(scene->radius.pixels + at),
           color[4], values[4];
    vfloat other = vload(scene->coverage->other_radius.pixels + at) * scene->radius_scale;
    vfloat weight = vkeep(share > SHARE_HIGHLIGHT, vsplat(closeness));
    share = vmax(share, vsplat(0));
    // The neighbour's two surfaces may both lie on one side of this pixel's.
    share = vkeep(vmin(radius, other) < divide, share) + vkeep(vmax(radius, other) < divide, 1 - share);
    load_planes(scene->color, at, color);
    load_planes(surfaces->values, at, values);
    sums->power += weight * power_of(color);
    sums->weight += weight;
    sums->share += weight * share;
    sums->squared += weight * share * share;
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        sums->color[0][channel] += weight * color[channel];
        sums->color[1][channel] += weight * share * color[channel];
        if (has_payload) {
            sums->values[0][channel] += weight * values[channel];
            sums->values[1][channel] += weight * share * values[channel];
        }
    }
}

// The line through the neighbours, at shares of 1 and 0.
VECTOR_INLINE void fit_line(const Moments *sums, const vfloat moments[2][4], vfloat ridge, vfloat front[4],
                            vfloat back[4]) {
    vfloat scale = 1 / sums->weight, share = sums->share * scale,
           spread = sums->squared * scale - share * share + ridge;
    UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
        vfloat mean = moments[0][channel] * scale,
               slope = (moments[1][channel] * scale - share * mean) / spread;
        back[channel] = mean - share * slope;
        front[channel] = back[channel] + slope;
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

VECTOR_INLINE void estimate(const Surfaces *surfaces, ptrdiff_t at, vfloat divide, bool has_payload,
                            Estimate *front, Estimate *back) {
    Moments sums = {.weight = vsplat(1e-20f)};
    for (int y = -REACH; y <= REACH; y++)
        for (int x = -REACH; x <= REACH; x++)
            add_neighbour(surfaces, at + y * surfaces->parts.stride + x, divide,
                          1 / (2 + (float)(x * x + y * y)), has_payload, &sums);
    vfloat ridge = LEAST_RIDGE + TEXTURE_RIDGE * unexplained_power(&sums);
    fit_line(&sums, sums.color, ridge, front->color, back->color);
    fit_line(&sums, has_payload ? sums.values : sums.color, ridge, front->values, back->values);
}

void SIMD(unmix_measured)(const Surfaces *surfaces, ptrdiff_t at, vint lanes, vfloat share, Split *split) {
    Estimate front, back;
    vfloat divide = (split->front_radius + split->back_radius) / 2;
    if (surfaces->scene->payload)
        estimate(surfaces, at, divide, true, &front, &back);
    else
        estimate(surfaces, at, divide, false, &front, &back);
    front.variance = power_of(front.color) + 1e-30f;
    back.variance = BACK_VARIANCE * power_of(back.color) + 1e-30f;
    divide_pixel(surfaces, at, &front, &back, share, lanes, split);
}
