// Reads a grid at full size, for *.simd.c files.
#pragma once

#include "defocus/gather/grid.h"
#include "simd/vector.h"

// Passes that go through many rows at once must tell the processor what comes next.
enum { GRID_PREFETCH = 64 }; // floats ahead

// Where a vector's lanes lie between the texels of a row.
typedef struct {
    int first;     // the texel at or before the first lane
    bool one_cell; // all lanes lie between that texel and the next
    vint before;   // each lane's texel, from the first
    vfloat fraction;
} GridColumns;

// For the places x / 2^shift, (x + 1) / 2^shift, and so on.
VECTOR_INLINE GridColumns grid_columns(int shift, int x) {
    int within = (1 << shift) - 1;
    vint place = vlanes_int() + (x & within);
    // Only the narrowest vectors lack a quick permutation.
    return (GridColumns){x >> shift, LANES == 4 && (x & within) + LANES - 1 <= within, place >> shift,
                         vfrom_int(place & within) * (1 / (float)(within + 1))};
}

VECTOR_INLINE vfloat grid_across(const GridColumns *columns, const float *row) {
    const float *texel = row + columns->first;
    if (columns->one_cell)
        return vmix(vsplat(texel[0]), vsplat(texel[1]), columns->fraction);
    vfloat texels = vload(texel);
    return vmix(vpermute(texels, columns->before), vpermute(texels, columns->before + 1), columns->fraction);
}

// Bilinear values at (x / 2^shift, y / 2^shift) and the places to its right. The next row must be stored.
VECTOR_INLINE void grid_interpolate(const Grid *grid, int shift, int x, int y, int planes, vfloat *values) {
    GridColumns columns = grid_columns(shift, x);
    vfloat down = vsplat((float)(y & ((1 << shift) - 1)) / (float)(1 << shift));
    ptrdiff_t stride = grid->rows.stride, below = stride * grid->planes;
    const float *row = grid_row(grid, y >> shift, 0);
    UNROLLED_FOR (int plane = 0; plane < planes; plane++, row += stride) {
        __builtin_prefetch(row + below + columns.first + GRID_PREFETCH);
        values[plane] = vmix(grid_across(&columns, row), grid_across(&columns, row + below), down);
    }
}

// The first `planes` planes at pixel (x, y) and those to its right.
VECTOR_INLINE void grid_read(const Grid *grid, int x, int y, int planes, vfloat *values) {
    int cell = 1 << grid->level;
    grid_interpolate(grid, grid->level, x + cell, y + cell, planes, values);
}
