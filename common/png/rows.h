// The PNG encoder's work on one row.
#pragma once

#include <stdint.h>

#include "simd/dispatch.h"

// Bytes that must be zero before a row of samples, and that these may touch after any row.
enum { PNG_ROW_MARGIN = 192 };

// Rounds and interleaves `channel_count` padded rows of floats.
SIMD_KERNEL(void, png_pack_row,
            (float *const rows[4], int channel_count, int bits, int width, uint8_t *samples));

// Writes the type of the filter that predicts the row best, then `size` residuals. `above` may be NULL.
SIMD_KERNEL(void, png_filter_row,
            (const uint8_t *row, const uint8_t *above, int size, int pixel_bytes, uint8_t *filtered));
