// Lookup tables in the .cube format: Adobe's dialect (one table, DOMAIN_MIN and DOMAIN_MAX) and Resolve's
// (a 1D shaper, a 3D table or both, each with an INPUT_RANGE).
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "simd/dispatch.h"
#include "tonemap/span.h"

enum { CUBE_LONGEST_SHAPER = 1 << 20, CUBE_LONGEST_SIDE = 256, CUBE_MOST_BYTES = 1 << 30 };

typedef struct {
    int size; // along each axis; 0 when the file has no such table
    float low[3], high[3];
    float (*entries)[4]; // RGB and padding; red varies fastest
} CubeTable;

typedef struct {
    CubeTable shaper, lattice;
} Cube;

// On failure there is nothing to free.
bool cube_parse(const char *bytes, size_t size, Cube *cube, Error *error);
void cube_free(Cube *cube);

// Linear in the shaper, tetrahedral in the lattice. Values outside a table's domain take its edge.
SIMD_KERNEL(void, cube_apply, (const Cube *cube, Span *span));
