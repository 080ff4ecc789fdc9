#include "kernels/summed_table.h"

#include <string.h>

#include "base/memory.h"

enum { COLUMN_RUN = 512, PARALLEL_CELLS = 1 << 14 };

SummedTable summed_table_new(int width, int height, int components, CellReader *read, const void *context) {
    int row_length = (width + 1) * components;
    size_t row_bytes = sizeof(double) * (size_t)row_length;
    SummedTable table = {memory_allocate(row_bytes * (size_t)(height + 1)), width, height, components};
    memset(table.sums, 0, row_bytes);
#pragma omp parallel if ((long)width * height > PARALLEL_CELLS)
    {
#pragma omp for
        for (int y = 0; y < height; y++) {
            double *row = summed_table_entry(&table, 0, y + 1);
            memset(row, 0, sizeof(double) * (size_t)components);
            read(context, y, row + components);
            SIMD(add_earlier)(row + components, components, row_length - components);
        }
#pragma omp for
        for (int first = 0; first < row_length; first += COLUMN_RUN)
            for (int y = 1; y <= height; y++) {
                int count = min_int(COLUMN_RUN, row_length - first);
                SIMD(add_earlier)(summed_table_entry(&table, 0, y) + first, row_length, count);
            }
    }
    return table;
}

void summed_table_free(SummedTable *table) {
    memory_free(table->sums);
    *table = (SummedTable){0};
}
