// A summed-area table (Crow 1984). Sums of floats lose a dim pixel beside a highlight, so these are doubles.
#pragma once

#include "image/box.h"
#include "simd/dispatch.h"

#include <stddef.h>

typedef struct {
    double *sums;      // of all cells above and to the left
    int width, height; // in cells; there is one more entry each way
    int components;    // side by side in each entry
} SummedTable;

// Writes the cells of row y, each with its components side by side. Rows are asked for from several threads.
typedef void CellReader(const void *context, int y, double *cells);

SummedTable summed_table_new(int width, int height, int components, CellReader *read, const void *context);
void summed_table_free(SummedTable *table);

static inline double *summed_table_entry(const SummedTable *table, int x, int y) {
    return table->sums + ((size_t)y * (size_t)(table->width + 1) + (size_t)x) * (size_t)table->components;
}

// The box must lie within the table.
static inline double summed_table_sum(const SummedTable *table, Box cells, int component) {
    const double *top = summed_table_entry(table, cells.x, cells.y) + component,
                 *bottom = summed_table_entry(table, cells.x, cells.y + cells.height) + component;
    int right = cells.width * table->components;
    return (bottom[right] - bottom[0]) - (top[right] - top[0]);
}

// Adds to each of `count` values the one that lies `lag` before it, in order.
SIMD_KERNEL(void, add_earlier, (double *values, ptrdiff_t lag, ptrdiff_t count));
