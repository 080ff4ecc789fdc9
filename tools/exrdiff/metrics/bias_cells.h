// What the test for bias knows about each cell of 4x4 pixels.
#pragma once

#include "exrdiff/channel_pair.h"
#include "kernels/summed_table.h"

enum { CELL_SIDE = 4, CELL_LAGS = CELL_SIDE - 1 };

// A pixel's contrast is (t - r) / (|t| + |r| + dark), so that no firefly counts for more than 1.
typedef struct {
    float differing; // pixels
    float contrast, contrast_squared;
    float difference, difference_squared;
    float differing_level; // the mean of |t| and |r|, summed over the pixels that differ
    float test, reference; // sums of magnitudes
    // From pixel to pixel within the cell:
    float variation[CELL_LAGS];                // the squared change in contrast over 1, 2 and 3 pixels
    float test_roughness, reference_roughness; // the sums of the steps between neighbours
    float brighter;                            // pixels
} Cell;

typedef struct {
    Cell *cells;
    int width, height;
    float dark; // values far below this hardly count
} CellGrid;

// The caller frees the cells.
CellGrid cells_measure(const ChannelPair *pair);

static inline const Cell *cell_at(const CellGrid *grid, int x, int y) {
    return grid->cells + (size_t)y * (size_t)grid->width + (size_t)x;
}

// CELL_SIDE rows of each side, padded with zeros to a multiple of CELL_SIDE * SIMD_MOST_LANES.
typedef struct {
    float *test[CELL_SIDE], *reference[CELL_SIDE];
    int count; // of cells
    bool are_labels;
    float scale, dark; // values are multiplied by `scale` first
} CellRows;

SIMD_KERNEL(void, cells_of_rows, (const CellRows *rows, Cell *cells));
