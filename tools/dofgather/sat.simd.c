#include "methods.h"
#include "simd/vector.h"

VECTOR_INLINE NodeSum *summed_table_row(const SummedTable *table, int y) {
    return table->sums + (size_t)y * (table->width + 1);
}

void SIMD(sum_along_row)(const SummedTable *table, const Grid *grid, int y) {
    const float *from = grid_row(grid, y, 0);
    ptrdiff_t step = grid->rows.stride;
    NodeSum sum = {0}, *sums = summed_table_row(table, y + 1);
    sums[0] = sum;
    for (int x = 0; x < table->width; x++, from++) {
        Node node = {from[0], from[step], from[2 * step], from[3 * step], from[4 * step]};
        sum += __builtin_convertvector(node, NodeSum);
        sums[x + 1] = sum;
    }
}

void SIMD(sum_down_columns)(const SummedTable *table, Span columns) {
    for (int y = 0; y < table->height; y++) {
        NodeSum *above = summed_table_row(table, y), *sums = summed_table_row(table, y + 1);
        for (int x = columns.first; x < columns.end; x++)
            sums[x] += above[x];
    }
}

// The four table entries along one axis whose weighted sum is the mean over a box. The table is interpolated
// between entries, and extrapolated past its ends, which is the same as repeating the edge.
typedef struct {
    int entries[4];
    double weights[4];
} Side;

VECTOR_INLINE Side box_side(int centre, float radius, int count) {
    // The box gets the disc's variance: exactly up to three nodes, and on average beyond.
    float variance = radius * radius / 4;
    double half = variance < 2.0f / 3 ? 0.5f / (1 - variance) : max_float(sqrtf(3 * variance - 0.25f), 1.5f),
           per_width = 0.5 / half;
    double from = centre + 0.5 - half, to = centre + 0.5 + half;
    int first = clamp_int((int)from, 0, count - 1), last = clamp_int((int)to, 0, count - 1);
    return (Side){{first, first + 1, last, last + 1},
                  {(from - first - 1) * per_width, (first - from) * per_width, (last + 1 - to) * per_width,
                   (to - last) * per_width}};
}

void SIMD(box_means_row)(const Field *field, const SummedTable *table, const Plane *radii, int y) {
    float *means = grid_row(&field->grid, y, 0), per_squeeze = 1 / field->aperture->squeeze;
    ptrdiff_t step = field->grid.rows.stride;
    for (int x = 0; x < table->width; x++) {
        float radius = plane_row(radii, y)[x];
        Side across = box_side(x, radius * per_squeeze, table->width),
             down = box_side(y, radius, table->height);
        // Differences from the box's first corner keep what lies far from the box out of the rounding.
        const NodeSum *origin = summed_table_row(table, down.entries[0]);
        NodeSum mean = {0};
        UNROLLED_FOR (int row = 1; row < 4; row++) {
            const NodeSum *sums = summed_table_row(table, down.entries[row]);
            NodeSum left = sums[across.entries[0]] - origin[across.entries[0]], strip = {0};
            UNROLLED_FOR (int column = 1; column < 4; column++)
                strip += (sums[across.entries[column]] - origin[across.entries[column]] - left) *
                         across.weights[column];
            mean += strip * down.weights[row];
        }
        Node node = __builtin_convertvector(mean, Node);
        UNROLLED_FOR (int plane = 0; plane < GRID_KEY; plane++)
            means[plane * step + x] = node[plane];
    }
}
