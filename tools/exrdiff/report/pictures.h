// PNG pictures of a comparison. Each shows the reference's display window.
#pragma once

#include "exrdiff/heat.h"
#include "exrdiff/pairing.h"
#include "simd/dispatch.h"
#include "survey.h"

typedef struct {
    void *bytes; // NULL when there is no picture
    size_t size;
} Picture;

// From black through red to pale yellow. Cyan marks a NaN or an infinity, and fills a frame that has no heat
// because none of it could be compared.
Picture picture_of_heat(const Heat *heat, const Frame *frame);
// Colour is on the curve that PSNR uses, data is stretched if the survey says so, and ids get arbitrary
// greys.
Picture picture_of_side(Group group, const Survey *survey, bool of_test, const Frame *frame);

// Each pixel's largest error, for the page to apply a gain to. 0 is none, 254 the survey's largest, and 255 a
// NaN or an infinity.
enum { DIFFERENCE_CODES_PER_STOP = 8 };
Picture picture_of_difference(Group group, const Survey *survey, const Frame *frame);

// These work in place, on rows padded like a plane's.
SIMD_KERNEL(void, curve_row, (float *row, int count, ChannelKind kind));
SIMD_KERNEL(void, heat_colors, (float *const rows[3], int count)); // the heat is in rows[0]
