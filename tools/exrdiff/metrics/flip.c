#include "flip.h"

#include <math.h>

// The paper's viewer: 0.7 m from a 4K monitor that is 0.7 m wide.
#define PIXELS_PER_DEGREE (3840 * M_PI / 180)
// The width of the edges that people see best, in degrees.
#define FEATURE_WIDTH 0.082

// The paper cuts all the colour filters at three deviations of the widest. The two narrow ones have nothing
// left beyond 4 pixels.
enum { WIDE_RADIUS = 10, NARROW_RADIUS = 4, FEATURE_RADIUS = 9 };

// The paper's exp(-pi^2 r^2 / b), with r in degrees.
static Filter sensitivity(double b, int radius) {
    return filter_gaussian(sqrt(b / 2) / M_PI * PIXELS_PER_DEGREE, radius);
}

// The volume under a sqrt(pi / b) times that Gaussian. The centre weight of its filter is 1 over its area.
static double sensitivity_volume(double a, double b, const Filter *filter) {
    double centre = filter->weights[filter->radius];
    return a * sqrt(M_PI / b) / (centre * centre);
}

static void set_color_filters(FlipSettings *flip) {
    static const double a[2] = {34.1, 13.5}, b[2] = {0.04, 0.025};
    flip->luminance = sensitivity(0.0047, NARROW_RADIUS);
    flip->red_green = sensitivity(0.0053, NARROW_RADIUS);
    double volumes[2];
    for (int index = 0; index < 2; index++) {
        flip->blue_yellow[index] = sensitivity(b[index], WIDE_RADIUS);
        volumes[index] = sensitivity_volume(a[index], b[index], &flip->blue_yellow[index]);
    }
    flip->wide_share = (float)(volumes[0] / (volumes[0] + volumes[1]));
}

// Scales the positive weights to a sum of 1, and the negative ones to -1.
static void balance(Filter *filter) {
    float sums[2] = {0};
    for (int tap = 0; tap <= 2 * filter->radius; tap++)
        sums[filter->weights[tap] < 0] += fabsf(filter->weights[tap]);
    for (int tap = 0; tap <= 2 * filter->radius; tap++)
        filter->weights[tap] /= sums[filter->weights[tap] < 0];
}

static void set_feature_filters(FlipSettings *flip) {
    double sigma = FEATURE_WIDTH / 2 * PIXELS_PER_DEGREE;
    flip->smooth = flip->edge = flip->point = filter_gaussian(sigma, FEATURE_RADIUS);
    for (int tap = 0; tap <= 2 * FEATURE_RADIUS; tap++) {
        float deviations = (float)((tap - FEATURE_RADIUS) / sigma);
        flip->edge.weights[tap] *= -deviations;
        flip->point.weights[tap] *= deviations * deviations - 1;
    }
    balance(&flip->edge);
    balance(&flip->point);
}

static void set_matrices(FlipSettings *flip) {
    ColorMatrix to_xyz = primaries_to_xyz(&primaries_rec709);
    float white[3] = {1, 1, 1};
    color_matrix_apply(&to_xyz, white, white);
    flip->to_xyz =
        color_matrix_product(color_matrix_diagonal(1 / white[0], 1 / white[1], 1 / white[2]), to_xyz);
    flip->from_xyz = color_matrix_inverse(flip->to_xyz);
}

double flip_mean(Group group, const Plane *heat) {
    FlipSettings flip = {.kind = group.pairs->kind, .heat = heat};
    flip.exposures = flip.kind == KIND_LIGHT ? flip_exposures(group) : (Exposures){{1}, 1};
    set_matrices(&flip);
    set_color_filters(&flip);
    set_feature_filters(&flip);
    return tiles_mean(group, WIDE_RADIUS, SIMD(flip_tile), &flip);
}
