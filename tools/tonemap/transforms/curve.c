#include "curve.h"

#include <math.h>

void curve_tabulate(Curve *curve, double (*function)(double stops, const void *context),
                    const void *context) {
    enum { STEPS = 1 << CURVE_STEP_BITS };
    for (int index = 0; index <= CURVE_POINTS; index++) {
        int stop = CURVE_LOWEST_STOP + index / STEPS;
        curve->values[index] = (float)function(stop + log2(1 + (double)(index % STEPS) / STEPS), context);
    }
}
