#include "defocus/gather/grid.h"

enum { STRIP = 8 }; // rows of pixels that all grids take while they are in cache

Grid grid_new(int level, int width, Span rows, int planes, int border) {
    Grid grid = {level, width, rows.first, rows.end, planes, round_up(border, SIMD_MOST_LANES)};
    grid.rows = plane_new(width + 2 * grid.border, (rows.end - rows.first) * planes, 0);
    return grid;
}

Grid grid_like(const Grid *grid) {
    return grid_new(grid->level, grid->width, (Span){grid->top, grid->bottom}, grid->planes, grid->border);
}

Plane grid_scratch(int frame_width) {
    return plane_filled(frame_width + 4 * SIMD_MOST_LANES, GRID_PLANES, 1, 0);
}

Reduction reduction_new(GridSource source, int level, int border) {
    const Plane *frame = &source.depths->plane;
    Span rows = {0, grid_texels(frame->height, level)};
    return (Reduction){source, grid_new(level, grid_texels(frame->width, level), rows, GRID_PLANES, border)};
}

// A row of texels belongs to the strip where its pixels end, so they have all just been read. The first and
// last strips take the rows beyond them.
static Span rows_in_strip(const Grid *grid, int strip, int strips) {
    int first = strip == 0 ? grid->top : (strip * STRIP >> grid->level) + 1;
    int end = strip == strips - 1 ? grid->bottom : ((strip + 1) * STRIP >> grid->level) + 1;
    return (Span){max_int(first, grid->top), min_int(end, grid->bottom)};
}

void reductions_run(const Reduction *reductions, int count) {
    const Plane *frame = &reductions->source.depths->plane;
    int strips = divide_up(frame->height, STRIP);
#pragma omp parallel
    {
        Plane scratch = grid_scratch(frame->width);
#pragma omp for schedule(dynamic, 4)
        for (int strip = 0; strip < strips; strip++)
            for (const Reduction *reduction = reductions; reduction < reductions + count; reduction++) {
                Span rows = rows_in_strip(&reduction->grid, strip, strips);
                for (int y = rows.first; y < rows.end; y++)
                    SIMD(grid_reduce_row)(&reduction->grid, y, &reduction->source, &scratch);
            }
        plane_free(&scratch);
    }
}

void grid_extend_row(const Grid *grid, float *row) {
    int end = round_up(grid->width, SIMD_MOST_LANES) + grid->border;
    float left = row[0], right = row[grid->width - 1];
#pragma omp simd
    for (int x = -grid->border; x < 0; x++)
        row[x] = left;
#pragma omp simd
    for (int x = grid->width; x < end; x++)
        row[x] = right;
}
