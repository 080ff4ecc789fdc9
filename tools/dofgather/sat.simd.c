#include "methods.h"
#include "simd/vector.h"

VECTOR_INLINE TexelSum *summed_table_row(const SummedTable *table, int y) {
    return (TexelSum *)summed_table_entry(table, 0, y);
}

void SIMD(read_texel_row)(const void *context, int y, double *cells) {
    const Grid *grid = context;
    const float *from = grid_row(grid, y, 0);
    ptrdiff_t step = grid->rows.stride;
    for (int x = 0; x < grid->width; x++, from++) {
        Texel texel = {from[0], from[step], from[2 * step], from[3 * step], from[4 * step]};
        ((TexelSum *)cells)[x] = __builtin_convertvector(texel, TexelSum);
    }
}

// The four table entries along one axis whose weighted sum is the mean over a box. The table is interpolated
// between entries, and extrapolated past its ends, which is the same as repeating the edge.
typedef struct {
    int entries[4];
    double weights[4];
} Side;

VECTOR_INLINE Side box_side(int centre, float radius, int count) {
    // The box gets the disc's variance: exactly up to three texels, and on average beyond.
    float variance = radius * radius / 4;
    double half = variance < 2.0f / 3 ? 0.5f / (1 - variance) : max_float(sqrtf(3 * variance - 0.25f), 1.5f),
           per_width = 0.5 / half;
    double from = centre + 0.5 - half, to = centre + 0.5 + half;
    int first = clamp_int((int)from, 0, count - 1), last = clamp_int((int)to, 0, count - 1);
    return (Side){{first, first + 1, last, last + 1},
                  {(from - first - 1) * per_width, (first - from) * per_width, (last + 1 - to) * per_width,
                   (to - last) * per_width}};
}

void SIMD(box_means_row)(const BlurLayer *layer, const SummedTable *table, const Plane *radii, int y) {
    float *means = grid_row(&layer->grid, y, 0), per_squeeze = 1 / layer->aperture->squeeze;
    ptrdiff_t step = layer->grid.rows.stride;
    for (int x = 0; x < table->width; x++) {
        float radius = plane_row(radii, y)[x];
        Side across = box_side(x, radius * per_squeeze, table->width),
             down = box_side(y, radius, table->height);
        // Differences from the box's first corner keep what lies far from the box out of the rounding.
        const TexelSum *origin = summed_table_row(table, down.entries[0]);
        TexelSum mean = {0};
        UNROLLED_FOR (int row = 1; row < 4; row++) {
            const TexelSum *sums = summed_table_row(table, down.entries[row]);
            TexelSum left = sums[across.entries[0]] - origin[across.entries[0]], strip = {0};
            UNROLLED_FOR (int column = 1; column < 4; column++)
                strip += (sums[across.entries[column]] - origin[across.entries[column]] - left) *
                         across.weights[column];
            mean += strip * down.weights[row];
        }
        Texel texel = __builtin_convertvector(mean, Texel);
        UNROLLED_FOR (int plane = 0; plane < GRID_DEPTH; plane++)
            means[plane * step + x] = texel[plane];
    }
}
