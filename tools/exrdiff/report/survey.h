// What must be known of a layer before it is drawn: its range, and its worst pixel.
#pragma once

#include <math.h>

#include "exrdiff/channel_pair.h"

typedef struct {
    bool is_stretched; // its values would not show as they are, so `low` is drawn dark and `high` light
    float low, high;
    float largest; // of the finite errors, or 1 if that is less, since no gain tells larger ones apart
    bool differs;
    int x, y, channel; // of the largest error, or the first NaN or infinity
    float test, reference;
} Survey;

Survey survey_group(Group group);

// Infinite where a NaN or an infinity meets anything else.
static inline float pixel_error(float test, float reference) {
    float error = fabsf(test - reference);
    return test == reference || (isnan(test) && isnan(reference)) ? 0 : isnan(error) ? INFINITY : error;
}
