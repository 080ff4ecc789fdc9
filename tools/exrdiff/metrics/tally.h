// The one pass over all pixels that gives every measure but SSIM and FLIP.
#pragma once

#include "exrdiff/channel_pair.h"
#include "image/plane.h"
#include "simd/dispatch.h"

typedef struct {
    double largest, absolute, squared, relative; // of the errors: the greatest, and three sums
    double curved, flicker;                      // sums of squares, on the curve
    size_t differing, outliers, non_finite, shared_nan;
} Tally;

void tally_add(Tally *total, const Tally *part);

typedef struct {
    const ChannelPair *pair;
    const ChannelPair *previous; // in the frame before, for flicker; may be NULL
    float tolerance;             // pixels with a larger error are outliers; 0 takes any difference
    Tally tally;                 // the result
} TallyTask;

// The heat of a pixel where a NaN or an infinity meets anything else; FLIP stays within 0..1.
#define HEAT_NON_FINITE 2.0f

// Returns how many pixels have an outlier in any channel. The tasks share one window. `heat`, which may be
// NULL, covers that window and gets HEAT_NON_FINITE marks.
size_t tally_channels(TallyTask *const *tasks, int count, const Plane *heat);

// Rows are padded with zeros to a multiple of 16.
typedef struct {
    float *test, *reference;
    float *errors;     // receives the errors on the curve
    float *is_outlier; // set to 1 at outliers, else left alone
    float *heat;       // may be NULL
    int count;
} TallyRow;

SIMD_KERNEL(void, tally_row, (const TallyRow *row, ChannelKind kind, float tolerance, Tally *tally));
// The sum of the squared changes from the errors of this row, the previous frame's, to row->errors.
SIMD_KERNEL(double, flicker_row, (const TallyRow *row, ChannelKind kind));
