// The radius by which each node of a field gathers, from a summed-area table of the field's radii at a
// quarter of its size.
#include "base/memory.h"
#include "defocus/gather/fields.h"

enum {
    BLOCK = 4, // nodes along the side of one entry
    STEPS = 3  // more change nothing that can be seen
};

#define SLIGHT_WEIGHT 1e-4f // far above the table's rounding, far below any pixel's share of a node

typedef struct {
    double weight, radius;
} Sum;

typedef struct {
    Sum *sums;         // of the blocks above and to the left
    int width, height; // in blocks; there is one more sum each way
} Table;

static Sum *table_row(const Table *table, int y) {
    return table->sums + (size_t)y * (table->width + 1);
}

static Sum block_sum(const Field *field, int column, int row) {
    const Grid *grid = &field->grid;
    float weights = 0, radii = 0;
    for (int y = row * BLOCK; y < min_int((row + 1) * BLOCK, grid->bottom); y++) {
        const float *weight = grid_row(grid, y, GRID_WEIGHT) + column * BLOCK,
                    *key = grid_row(grid, y, GRID_KEY) + column * BLOCK;
#pragma omp simd reduction(+ : weights, radii)
        for (int x = 0; x < BLOCK; x++) {
            weights += weight[x];
            radii += key[x];
        }
    }
    return (Sum){weights, radii};
}

static Table table_new(const Field *field) {
    Table table = {.width = divide_up(field->grid.width, BLOCK),
                   .height = divide_up(field->grid.bottom, BLOCK)};
    table.sums = NEW_ARRAY(Sum, (size_t)(table.width + 1) * (table.height + 1));
#pragma omp parallel for
    for (int y = 0; y < table.height; y++) {
        Sum *sums = table_row(&table, y + 1);
        for (int x = 0; x < table.width; x++) {
            Sum block = block_sum(field, x, y);
            sums[x + 1] = (Sum){sums[x].weight + block.weight, sums[x].radius + block.radius};
        }
    }
    for (Sum *above = table.sums, *sum = table_row(&table, 1); sum < table_row(&table, table.height + 1);
         sum++, above++)
        *sum = (Sum){sum->weight + above->weight, sum->radius + above->radius};
    return table;
}

// The field's mean radius within this radius of a block; the same radius if the field is not there.
static float mean_within(const Table *table, int x, int y, float radius, float squeeze) {
    int reach_x = (int)(radius / (BLOCK * squeeze)) + 1, reach_y = (int)(radius / BLOCK) + 1;
    int left = max_int(x - reach_x, 0), right = min_int(x + reach_x + 1, table->width);
    const Sum *top = table_row(table, max_int(y - reach_y, 0)),
              *bottom = table_row(table, min_int(y + reach_y + 1, table->height));
    double weight = (bottom[right].weight - bottom[left].weight) - (top[right].weight - top[left].weight);
    double sum = (bottom[right].radius - bottom[left].radius) - (top[right].radius - top[left].radius);
    return weight > SLIGHT_WEIGHT ? max_float((float)(sum / weight), 0) : radius;
}

// From the field's greatest radius, a few steps close in on the radius of whatever is within reach.
static Plane surrounding_radii(const Field *field) {
    Table table = table_new(field);
    Plane radii = plane_new(table.width, table.height, 1);
#pragma omp parallel for
    for (int y = 0; y < table.height; y++)
        for (int x = 0; x < table.width; x++) {
            float radius = field->greatest_radius;
            for (int step = 0; step < STEPS; step++)
                radius = mean_within(&table, x, y, radius, field->aperture->squeeze);
            plane_row(&radii, y)[x] = radius;
        }
    memory_free(table.sums);
    plane_extend_edges(&radii);
    return radii;
}

Plane field_radii(const Field *field) {
    const Grid *grid = &field->grid;
    Plane blocks = surrounding_radii(field), radii = plane_new(grid->width, grid->bottom, 0);
#pragma omp parallel for
    for (int y = 0; y < radii.height; y++) {
        int row = (y + BLOCK / 2) / BLOCK - 1;
        float down = ((float)((y + BLOCK / 2) % BLOCK) + 0.5f) / BLOCK;
        const float *upper = plane_row(&blocks, row) - 1, *lower = plane_row(&blocks, row + 1) - 1;
        for (int x = 0; x < radii.width; x++) {
            int column = (x + BLOCK / 2) / BLOCK;
            float across = ((float)((x + BLOCK / 2) % BLOCK) + 0.5f) / BLOCK;
            plane_row(&radii, y)[x] =
                mix_float(mix_float(upper[column], lower[column], down),
                          mix_float(upper[column + 1], lower[column + 1], down), across);
        }
    }
    plane_free(&blocks);
    return radii;
}
