// The radius by which each texel of a layer gathers, from a summed-area table of the layer's radii at a
// quarter of its size.
#include "defocus/gather/near_far.h"
#include "kernels/summed_table.h"

enum {
    BLOCK = 4, // texels along the side of one entry
    STEPS = 3  // more change nothing that can be seen
};

#define SLIGHT_WEIGHT 1e-4f // far above the table's rounding, far below any pixel's share of a texel

enum { SUM_WEIGHT, SUM_RADIUS, SUM_COUNT };

static void sum_block(const BlurLayer *layer, int column, int row, double sums[SUM_COUNT]) {
    const Grid *grid = &layer->grid;
    float weights = 0, radii = 0;
    for (int y = row * BLOCK; y < min_int((row + 1) * BLOCK, grid->bottom); y++) {
        const float *weight = grid_row(grid, y, GRID_WEIGHT) + column * BLOCK,
                    *depth = grid_row(grid, y, GRID_DEPTH) + column * BLOCK;
#pragma omp simd reduction(+ : weights, radii)
        for (int x = 0; x < BLOCK; x++) {
            weights += weight[x];
            radii += depth[x];
        }
    }
    sums[SUM_WEIGHT] = weights;
    sums[SUM_RADIUS] = radii;
}

static void sum_blocks(const void *context, int row, double *sums) {
    const BlurLayer *layer = context;
    for (int column = 0; column * BLOCK < layer->grid.width; column++)
        sum_block(layer, column, row, sums + column * SUM_COUNT);
}

// The layer's mean radius within this radius of a block; the same radius if the layer is not there.
static float mean_within(const SummedTable *table, int x, int y, float radius, float squeeze) {
    int reach_x = (int)(radius / (BLOCK * squeeze)) + 1, reach_y = (int)(radius / BLOCK) + 1;
    Box box = box_intersection((Box){x - reach_x, y - reach_y, 2 * reach_x + 1, 2 * reach_y + 1},
                               (Box){0, 0, table->width, table->height});
    double weight = summed_table_sum(table, box, SUM_WEIGHT), sum = summed_table_sum(table, box, SUM_RADIUS);
    return weight > SLIGHT_WEIGHT ? max_float((float)(sum / weight), 0) : radius;
}

// From the layer's greatest radius, a few steps close in on the radius of whatever is within reach.
static Plane surrounding_radii(const BlurLayer *layer) {
    SummedTable table = summed_table_new(divide_up(layer->grid.width, BLOCK),
                                         divide_up(layer->grid.bottom, BLOCK), SUM_COUNT, sum_blocks, layer);
    Plane radii = plane_new(table.width, table.height, 1);
#pragma omp parallel for
    for (int y = 0; y < table.height; y++)
        for (int x = 0; x < table.width; x++) {
            float radius = layer->greatest_radius;
            for (int step = 0; step < STEPS; step++)
                radius = mean_within(&table, x, y, radius, layer->aperture->squeeze);
            plane_row(&radii, y)[x] = radius;
        }
    summed_table_free(&table);
    plane_extend_edges(&radii);
    return radii;
}

Plane layer_radii(const BlurLayer *layer) {
    const Grid *grid = &layer->grid;
    Plane blocks = surrounding_radii(layer), radii = plane_new(grid->width, grid->bottom, 0);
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
