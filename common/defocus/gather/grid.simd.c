#include "defocus/gather/grid_vector.h"

#include <stdlib.h>

#include "kernels/halve.h"

// The total weight of a tent's rows up to `offset` from its centre, in units of 1 / cell^2.
static float tent_sum(int offset, int cell) {
    if (offset > 0)
        return (float)cell * (float)cell - tent_sum(-offset - 1, cell);
    float count = (float)max_int(cell + offset, 0);
    return count * (count + 1) / 2;
}

// Whether each tile in these rows may have pixels of the source.
static void find_tiles(const GridSource *source, int first_row, int last_row, int32_t *found) {
    const DepthMap *depths = source->depths;
    for (int column = 0; column * DEPTH_TILE_WIDTH < depths->plane.width; column += LANES) {
        vint any = vsplat_int(!depths->least.pixels);
        for (int row = first_row / DEPTH_TILE_HEIGHT;
             depths->least.pixels && row <= last_row / DEPTH_TILE_HEIGHT; row++)
            any |= (vload(plane_row(&depths->least, row) + column) < source->high + source->fade) &
                   (vload(plane_row(&depths->greatest, row) + column) > source->low - source->fade);
        memcpy(found + column, &any, sizeof any);
    }
}

// Writes the means of columns to scratch, pixel x at index x + 1.
VECTOR_INLINE void reduce_columns(const GridSource *source, int cell, int centre, bool shuns_highlights,
                                  const Plane *scratch) {
    const Plane *depth = &source->depths->plane;
    int first = clamp_int(centre - cell + 1, 0, depth->height - 1),
        last = clamp_int(centre + cell - 1, 0, depth->height - 1);
    float unit = 1 / ((float)cell * (float)cell), low = source->low, high = source->high,
          slope = 1 / source->fade;
    // Rows outside the frame repeat the edge, which takes their weight.
    float first_weight = first == last ? 1 : tent_sum(first - centre, cell) * unit;
    float last_weight = tent_sum(centre - last, cell) * unit;
    float per_highlight = shuns_highlights ? 1 / source->highlight : 0;
    const float *depths = depth->pixels, *colors[4];
    for (int index = 0; index < 4; index++)
        colors[index] = source->color[index].pixels;
    int32_t found[LIMIT_SIDE / DEPTH_TILE_WIDTH];
    find_tiles(source, first, last, found);
    for (int x = 0; x < depth->width; x += LANES) {
        vfloat sums[GRID_PLANES] = {0};
        for (int y = found[x / DEPTH_TILE_WIDTH] ? first : last + 1; y <= last; y++) {
            ptrdiff_t at = y * depth->stride + x;
            vfloat value = vload(depths + at), nearest = vclamp(value, low, high);
            vfloat weight = 1 - vabs(value - nearest) * slope;

            weight = vmax(weight, vsplat(0)) * (y == first  ? first_weight
                                                : y == last ? last_weight
                                                            : (float)(cell - abs(y - centre)) * unit);
            __builtin_prefetch(depths + at + GRID_PREFETCH);
            vfloat color[4];
            UNROLLED_FOR (int index = 0; index < 4; index++) {
                color[index] = vload(colors[index] + at);
                __builtin_prefetch(colors[index] + at + GRID_PREFETCH);
            }
            if (shuns_highlights) {
                vfloat level = vmin(vabs(color[0] + color[1] + color[2]) * per_highlight, vsplat(1e4f));
                weight /= 1 + level * level;
            }
            UNROLLED_FOR (int index = 0; index < 4; index++)
                sums[index] += weight * color[index];
            sums[GRID_WEIGHT] += weight;
            sums[GRID_DEPTH] += weight * (nearest - low);
        }
        UNROLLED_FOR (int plane = 0; plane < GRID_PLANES; plane++)
            vstore(plane_row(scratch, plane) + x + 1, sums[plane]);
    }
}

// Filters `count` texels by 1 2 1 into those of the next level, which may be in the same place.
static int halve(float *texels, int count, float *halved) {
    texels[-2] = texels[-1] = texels[0];
    vfloat edge = vsplat(texels[count - 1]);
    for (int index = 0; index < 2 * SIMD_MOST_LANES + 4; index += LANES)
        vstore(texels + count + index, edge);
    int remaining = count / 2 + 2;
    for (int x = 0; x < remaining; x += LANES)
        vstore(halved + x, vhalve(texels + 2 * x - 2));
    return remaining;
}

void SIMD(grid_reduce_row)(const Grid *grid, int y, const GridSource *source, const Plane *scratch) {
    int cell = 1 << grid->level;
    Span rows = {(y - 2) * cell + 1, y * cell};
    if (!depth_map_rows(source->depths, rows, source->low - source->fade, source->high + source->fade).end) {
        memset(grid_row(grid, y, 0) - grid->border, 0,
               GRID_PLANES * (size_t)grid->rows.stride * sizeof(float));
        return;
    }
    if (source->highlight > 0)
        reduce_columns(source, cell, (y - 1) * cell, true, scratch);
    else
        reduce_columns(source, cell, (y - 1) * cell, false, scratch);
    for (int plane = 0; plane < GRID_PLANES; plane++) {
        float *texels = plane_row(scratch, plane), *row = grid_row(grid, y, plane);
        int count = source->depths->plane.width + 2;
        texels[0] = texels[1];
        texels[count - 1] = texels[count - 2];
        for (int level = 1; level < grid->level; level++)
            count = halve(texels, count, texels);
        halve(texels, count, row);
        grid_extend_row(grid, row);
    }
}

void SIMD(grid_add_finer)(const Grid *grid, int y, const Grid *finer, const Plane *scratch) {
    float *texels = scratch->pixels;
    for (int plane = 0; plane < grid->planes; plane++) {
        const float *rows[3];
        for (int index = 0; index < 3; index++)
            rows[index] = grid_row(finer, clamp_int(2 * y - 2 + index, finer->top, finer->bottom - 1), plane);
        for (int x = 0; x < finer->width; x += LANES)
            vstore(texels + x, (vload(rows[0] + x) + vload(rows[2] + x)) * 0.25f + vload(rows[1] + x) * 0.5f);
        halve(texels, finer->width, texels);
        float *row = grid_row(grid, y, plane);
        for (int x = 0; x < grid->width; x += LANES)
            vstore(row + x, vload(row + x) + vload(texels + x));
    }
}

void SIMD(grid_add_coarser)(const Grid *grid, int y, const Grid *coarser, float gain) {
    for (int x = 0; x < grid->width; x += LANES) {
        vfloat values[GRID_PLANES];
        grid_interpolate(coarser, 1, x + 1, y + 1, GRID_PLANES, values);
        UNROLLED_FOR (int plane = 0; plane < GRID_PLANES; plane++) {
            float *texel = grid_row(grid, y, plane) + x;
            vstore(texel, vload(texel) + values[plane] * gain);
        }
    }
}
