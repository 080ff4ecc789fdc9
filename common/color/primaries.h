// RGB colour spaces, and the matrices between them.
#pragma once

#include <stdbool.h>

typedef struct {
    float x, y;
} Chromaticity;

// Laid out as EXR's "chromaticities" attribute.
typedef struct {
    Chromaticity red, green, blue, white;
} Primaries;

// Multiplies column vectors: result[row] is the sum of at[row][column] * color[column].
typedef struct {
    float at[3][3];
} ColorMatrix;

extern const Primaries primaries_rec709, primaries_p3, primaries_rec2020, primaries_ap0, primaries_ap1,
    primaries_adobe, primaries_xyz;

// Within the rounding that files are written with.
bool primaries_equal(const Primaries *a, const Primaries *b);
// Whether they span a colour space at all.
bool primaries_valid(const Primaries *primaries);

ColorMatrix color_matrix_diagonal(float red, float green, float blue);
// Applies `first`, then `second`.
ColorMatrix color_matrix_product(ColorMatrix second, ColorMatrix first);
ColorMatrix color_matrix_inverse(ColorMatrix matrix);
// `result` may be `color`.
void color_matrix_apply(const ColorMatrix *matrix, const float color[3], float result[3]);

// To CIE XYZ, with white at Y = 1. The middle row holds the luminance weights.
ColorMatrix primaries_to_xyz(const Primaries *primaries);
// Bradford's chromatic adaptation, from XYZ to XYZ.
ColorMatrix white_adaptation(Chromaticity from, Chromaticity to);
// White stays white. Equal primaries give exactly the identity.
ColorMatrix primaries_conversion(const Primaries *from, const Primaries *to);
