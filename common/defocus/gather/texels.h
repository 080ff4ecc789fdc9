// A grid with each texel's values side by side, for filters whose neighbours read different places.
#pragma once

#include "defocus/gather/near_far.h"

enum { TEXEL_VALUES = 8 };

// Indexed like a grid's planes.
typedef float Texel __attribute__((vector_size(TEXEL_VALUES * sizeof(float))));
// Sums of floats lose a dim pixel beside a highlight; sums of doubles do not.
typedef double TexelSum __attribute__((vector_size(TEXEL_VALUES * sizeof(double))));

typedef struct {
    Texel *values;
    int width, height;
} Texels;

Texels texels_new(int width, int height);
Texels texels_from_grid(const Grid *grid);
void texels_to_grid(const Texels *texels, const Grid *grid, float gain);

static inline Texel *texels_row(const Texels *texels, int y) {
    return texels->values + (size_t)y * texels->width;
}
