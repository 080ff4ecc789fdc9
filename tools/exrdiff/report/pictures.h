// PNG pictures of a comparison. Each shows the reference's display window.
#pragma once

#include "exrdiff/heat.h"
#include "exrdiff/pairing.h"
#include "simd/dispatch.h"

typedef struct {
    void *bytes; // NULL when there is no picture
    size_t size;
} Picture;

// From black through red to pale yellow. Cyan marks a NaN or an infinity, and fills a frame that has no heat
// because none of it could be compared.
Picture picture_of_heat(const Heat *heat, const Frame *frame);
// The pairing's first group, which is its main colour if it has one, on the curve that PSNR uses.
Picture picture_of_side(const Pairing *pairing, bool of_test);

// These work in place, on rows padded like a plane's.
SIMD_KERNEL(void, curve_row, (float *row, int count, ChannelKind kind));
SIMD_KERNEL(void, heat_colors, (float *const rows[3], int count)); // the heat is in rows[0]
