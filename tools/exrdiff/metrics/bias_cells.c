#include "bias_cells.h"

#include <math.h>

#include "base/memory.h"
#include "kernels/convert.h"

#define DARK 0.02f // of the typical level

// The geometric mean of the magnitudes that are not 0, on some of the rows. Lamps and skies barely move it.
static float typical_level(const ChannelPair *pair) {
    enum { ROWS = 64, COLUMNS = 128 };
    Box window = pair->reference->window;
    float *row = NEW_ARRAY(float, window.width);
    double stops = 0, count = 0;
    for (int y = 0; y < window.height; y += divide_up(window.height, ROWS)) {
        for (int side = 0; side < 2; side++) {
            channel_read_row(side ? pair->test : pair->reference, window.x, window.y + y, window.width, 0,
                             row);
            for (int x = 0; x < window.width; x += divide_up(window.width, COLUMNS)) {
                // Depth's sky, at 1e10 or more, would make all else dark.
                if (isnormal(row[x]) && fabsf(row[x]) < 1e9f) {
                    stops += log2f(fabsf(row[x]));
                    count++;
                }
            }
        }
    }
    memory_free(row);
    return count ? (float)exp2(stops / count) : 1;
}

CellGrid cells_measure(const ChannelPair *pair) {
    Box window = pair->reference->window;
    CellGrid grid = {NULL, divide_up(window.width, CELL_SIDE), divide_up(window.height, CELL_SIDE), DARK};
    grid.cells = memory_allocate(sizeof(Cell) * (size_t)grid.width * (size_t)grid.height);
    size_t padded = (size_t)round_up(window.width, CELL_SIDE * SIMD_MOST_LANES);
    float scale = 1 / typical_level(pair);
#pragma omp parallel if (grid.width * grid.height > 1024)
    {
        float *storage = NEW_ARRAY(float, 2 * CELL_SIDE * padded);
        CellRows rows = {.count = grid.width, pair->kind == KIND_LABEL, scale, DARK};
#pragma omp for schedule(dynamic, 4)
        for (int y = 0; y < grid.height; y++) {
            for (int row = 0; row < CELL_SIDE; row++) {
                int line = window.y + y * CELL_SIDE + row;
                rows.test[row] = storage + 2 * row * padded;
                rows.reference[row] = rows.test[row] + padded;
                channel_read_row(pair->test, window.x, line, window.width, 0, rows.test[row]);
                channel_read_row(pair->reference, window.x, line, window.width, 0, rows.reference[row]);
            }
            SIMD(cells_of_rows)(&rows, grid.cells + (size_t)y * (size_t)grid.width);
        }
        memory_free(storage);
    }
    return grid;
}
