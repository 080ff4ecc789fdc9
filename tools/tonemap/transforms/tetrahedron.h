// Tetrahedral interpolation in a lattice of colours, for *.simd.c files only.
#pragma once

#include "tonemap/span.h"

typedef struct {
    vint corners[4];
    vfloat weights[4];
} Tetrahedron;

// It runs from the cell's `first` corner to its last, along the axes in falling order of `along`. The lattice
// has `side` entries each way, and red varies fastest.
VECTOR_INLINE Tetrahedron tetrahedron_find(vint first, vcolor along, int side) {
    const vint red = vsplat_int(1), green = red * side, blue = green * side,
               last = first + red + green + blue;
    vfloat most = vcolor_greatest(along), least = vcolor_least(along);
    vfloat middle = along.r + along.g + along.b - most - least;
    return (Tetrahedron){
        {first, first + vselect_int(along.r == most, red, vselect_int(along.g == most, green, blue)),
         last - vselect_int(along.b == least, blue, vselect_int(along.g == least, green, red)), last},
        {1 - most, most - middle, middle - least, least}};
}

VECTOR_INLINE void tetrahedron_mix(const Tetrahedron *cell, const vquad *entries, vfloat rows[4]) {
    const vint *corner = cell->corners;
    const vfloat *weight = cell->weights;
    vquad mixed[LANES];
    for (int lane = 0; lane < LANES; lane++)
        mixed[lane] = entries[corner[0][lane]] * weight[0][lane] +
                      entries[corner[1][lane]] * weight[1][lane] +
                      entries[corner[2][lane]] * weight[2][lane] + entries[corner[3][lane]] * weight[3][lane];
    vquads_to_rows(mixed, rows);
}
