#include "agx.h"

#include <math.h>
#include <stddef.h>

// Jed Smith's sigmoid: leaves the pivot with a given slope, and rises by `height` over `width`.
static double sigmoid_half(double distance, double width, double height, double power) {
    const double slope = 2;
    double line = slope * fmin(distance, width);
    double bend = pow(height, -power) - pow(slope * width, -power);
    return line * pow(1 + bend * pow(line, power), -1 / power);
}

static double contrast_curve(double stops, const void *context) {
    (void)context;
    const double stops_below = 10, stops_above = 6.5, range = stops_below + stops_above;
    const double grey_signal = 0.5, toe_power = 3, shoulder_power = 3.25;
    double from_grey = (stops - log2(0.18)) / range;
    if (from_grey <= -stops_below / range)
        return 0;
    if (from_grey < 0)
        return grey_signal - sigmoid_half(-from_grey, stops_below / range, grey_signal, toe_power);
    return grey_signal + sigmoid_half(from_grey, stops_above / range, 1 - grey_signal, shoulder_power);
}

void agx_setup(Curve *contrast) {
    curve_tabulate(contrast, contrast_curve, NULL);
}
