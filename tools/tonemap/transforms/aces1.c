// The tone curves are quadratic B-splines between base-10 logarithms, with the Academy's coefficients.
#include "aces1.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#define LOG_2 0.30102999566398120
#define LOG_GREY (-0.74472749489669393)   // 0.18
#define LOG_GREY_NITS 0.68124123737558717 // 4.8, on a cinema screen

enum { MOST_COEFFICIENTS = 9 };

typedef struct {
    double lowest, middle, highest;
    int segments; // on each side of the middle
    double below[MOST_COEFFICIENTS], above[MOST_COEFFICIENTS];
    double slope_beyond;
} Spline;

static double spline_value(const Spline *spline, double x) {
    bool is_above = x >= spline->middle;
    double start = is_above ? spline->middle : spline->lowest,
           end = is_above ? spline->highest : spline->middle;
    double position = fmax((fmin(x, end) - start) / (end - start), 0) * spline->segments;
    int segment = (int)fmin(position, spline->segments - 1);
    const double *c = (is_above ? spline->above : spline->below) + segment;
    double t = position - segment;
    return (c[0] + c[1]) / 2 + t * (c[1] - c[0] + t * ((c[0] + c[2]) / 2 - c[1])) +
           spline->slope_beyond * fmax(x - spline->highest, 0);
}

static const Spline rendering_spline = {LOG_GREY - 15 * LOG_2,
                                        LOG_GREY,
                                        LOG_GREY + 18 * LOG_2,
                                        3,
                                        {-4, -4, -3.1573765773, -0.4852499958, 1.8477324706},
                                        {-0.7185482425, 2.0810307172, 3.6681241237, 4, 4}};

static Spline cinema_spline(void) {
    return (Spline){
        spline_value(&rendering_spline, LOG_GREY - 6.5 * LOG_2),
        LOG_GREY_NITS,
        spline_value(&rendering_spline, LOG_GREY + 6.5 * LOG_2),
        7,
        {-1.6989700043, -1.6989700043, -1.4779, -1.2291, -0.8648, -0.448, 0.00518, 0.4511080334,
         0.9113744414},
        {0.5154386965, 0.8470437783, 1.1358, 1.3802, 1.5197, 1.5985, 1.6467, 1.6746091357, 1.687873339},
        0.04};
}

// The single-stage tone scale: the rendering spline's toe, and a shoulder between the cinema's and its own.
static Spline single_stage_spline(double peak_nits) {
    const double slope = 1.55, log_cinema = log10(48), log_grey_nits = log10(15);
    double log_peak = log10(peak_nits), toward_rendering = (log_peak - log_cinema) / (4 - log_cinema);
    double width = (6.5 + (18 - 6.5) * toward_rendering) * LOG_2, bend = 0.89 + 0.01 * toward_rendering;
    Spline spline = rendering_spline;
    spline.highest = LOG_GREY + width;
    const double above[] = {LOG_GREY_NITS - slope * width / 6, LOG_GREY_NITS + slope * width / 6,
                            LOG_GREY_NITS + bend * (log_peak - LOG_GREY_NITS), log_peak, log_peak};
    memcpy(spline.above, above, sizeof above);

    // Slides it until grey lands on 15 nits.
    double shift = 0, step = width / 2;
    for (int bit = 0; bit < 40; bit++, step /= 2)
        if (spline_value(&spline, LOG_GREY + shift + step) < log_grey_nits)
            shift += step;
    spline.lowest -= shift;
    spline.middle -= shift;
    spline.highest -= shift;
    return spline;
}

typedef struct {
    const Spline *first; // may be NULL
    Spline last;
    double peak_nits;
} ToneScale;

static double tone_value(double stops, const void *context) {
    const ToneScale *scale = context;
    double x = scale->first ? spline_value(scale->first, stops * LOG_2) : stops * LOG_2;
    double black = pow(10, scale->last.below[0]);
    return (pow(10, spline_value(&scale->last, x)) - black) / (scale->peak_nits - black);
}

static ColorMatrix saturation_matrix(const float luminance[3], float saturation) {
    ColorMatrix matrix = color_matrix_diagonal(saturation, saturation, saturation);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            matrix.at[row][column] += (1 - saturation) * luminance[column];
    return matrix;
}

void aces1_setup(Aces1 *aces, const Display *display, float peak) {
    ColorMatrix to_xyz = primaries_to_xyz(&primaries_ap1);
    ColorMatrix adapted = primaries_conversion(&primaries_ap1, display->primaries);
    memcpy(aces->luminance, to_xyz.at[1], sizeof aces->luminance);
    aces->to_rendering = primaries_conversion(&primaries_ap0, &primaries_ap1);
    aces->desaturation = saturation_matrix(aces->luminance, 0.96f);
    if (display->transfer == TRANSFER_PQ) {
        double nits = peak * SDR_WHITE_NITS;
        curve_tabulate(&aces->tone, tone_value, &(ToneScale){NULL, single_stage_spline(nits), nits});
        aces->surround_gamma = 1;
        // This transform limits the gamut before it adapts the white.
        aces->to_limit =
            color_matrix_product(color_matrix_inverse(primaries_to_xyz(display->primaries)), to_xyz);
        aces->to_display =
            color_matrix_product(color_matrix_diagonal(peak, peak, peak),
                                 color_matrix_product(adapted, color_matrix_inverse(aces->to_limit)));
    } else {
        curve_tabulate(&aces->tone, tone_value, &(ToneScale){&rendering_spline, cinema_spline(), 48});
        aces->surround_gamma = 0.9811f;
        aces->to_limit = color_matrix_product(adapted, saturation_matrix(aces->luminance, 0.93f));
        aces->to_display = color_matrix_diagonal(1, 1, 1);
    }
}
