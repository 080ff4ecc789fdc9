#include "color/primaries.h"

#include <math.h>
#include <string.h>

// ITU-R BT.709 and BT.2020, SMPTE EG 432-1 (P3-D65), SMPTE ST 2065-1 (AP0) and ACEScg (AP1).
const Primaries primaries_rec709 = {{0.64f, 0.33f}, {0.30f, 0.60f}, {0.15f, 0.06f}, {0.3127f, 0.3290f}};
const Primaries primaries_p3 = {{0.680f, 0.320f}, {0.265f, 0.690f}, {0.150f, 0.060f}, {0.3127f, 0.3290f}};
const Primaries primaries_rec2020 = {
    {0.708f, 0.292f}, {0.170f, 0.797f}, {0.131f, 0.046f}, {0.3127f, 0.3290f}};
const Primaries primaries_ap0 = {{0.7347f, 0.2653f}, {0, 1}, {0.0001f, -0.0770f}, {0.32168f, 0.33767f}};
const Primaries primaries_ap1 = {{0.713f, 0.293f}, {0.165f, 0.830f}, {0.128f, 0.044f}, {0.32168f, 0.33767f}};
const Primaries primaries_adobe = {{0.64f, 0.33f}, {0.21f, 0.71f}, {0.15f, 0.06f}, {0.3127f, 0.3290f}};
const Primaries primaries_xyz = {{1, 0}, {0, 1}, {0, 0}, {1.f / 3, 1.f / 3}};

static bool chromaticity_equal(Chromaticity a, Chromaticity b) {
    const float rounding = 6e-4f; // of values written with three decimals
    return fabsf(a.x - b.x) < rounding && fabsf(a.y - b.y) < rounding;
}

bool primaries_equal(const Primaries *a, const Primaries *b) {
    return chromaticity_equal(a->red, b->red) && chromaticity_equal(a->green, b->green) &&
           chromaticity_equal(a->blue, b->blue) && chromaticity_equal(a->white, b->white);
}

bool primaries_valid(const Primaries *primaries) {
    const float largest_entry = 1e3f; // real spaces stay under 10
    ColorMatrix there = primaries_conversion(primaries, &primaries_rec709);
    ColorMatrix back = color_matrix_inverse(there);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (!(fabsf(there.at[row][column]) + fabsf(back.at[row][column]) < largest_entry))
                return false;
    return true;
}

ColorMatrix color_matrix_diagonal(float red, float green, float blue) {
    return (ColorMatrix){{{red, 0, 0}, {0, green, 0}, {0, 0, blue}}};
}

ColorMatrix color_matrix_product(ColorMatrix second, ColorMatrix first) {
    ColorMatrix product;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            double sum = 0;
            for (int index = 0; index < 3; index++)
                sum += (double)second.at[row][index] * first.at[index][column];
            product.at[row][column] = (float)sum;
        }
    }
    return product;
}

static double cofactor(const ColorMatrix *matrix, int row, int column) {
    const float *next = matrix->at[(row + 1) % 3], *last = matrix->at[(row + 2) % 3];
    return (double)next[(column + 1) % 3] * last[(column + 2) % 3] -
           (double)next[(column + 2) % 3] * last[(column + 1) % 3];
}

ColorMatrix color_matrix_inverse(ColorMatrix matrix) {
    double determinant = 0;
    for (int column = 0; column < 3; column++)
        determinant += matrix.at[0][column] * cofactor(&matrix, 0, column);
    ColorMatrix inverse;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            inverse.at[column][row] = (float)(cofactor(&matrix, row, column) / determinant);
    return inverse;
}

void color_matrix_apply(const ColorMatrix *matrix, const float color[3], float result[3]) {
    float mixed[3];
    for (int row = 0; row < 3; row++)
        mixed[row] =
            matrix->at[row][0] * color[0] + matrix->at[row][1] * color[1] + matrix->at[row][2] * color[2];
    memcpy(result, mixed, sizeof mixed);
}

// `matrix` applied to the XYZ of this white.
static void transform_white(ColorMatrix matrix, Chromaticity white, float result[3]) {
    color_matrix_apply(&matrix, (float[]){white.x / white.y, 1, (1 - white.x - white.y) / white.y}, result);
}

ColorMatrix primaries_to_xyz(const Primaries *primaries) {
    Chromaticity red = primaries->red, green = primaries->green, blue = primaries->blue;
    ColorMatrix directions = {{{red.x, green.x, blue.x},
                               {red.y, green.y, blue.y},
                               {1 - red.x - red.y, 1 - green.x - green.y, 1 - blue.x - blue.y}}};
    float amounts[3];
    transform_white(color_matrix_inverse(directions), primaries->white, amounts);
    return color_matrix_product(directions, color_matrix_diagonal(amounts[0], amounts[1], amounts[2]));
}

ColorMatrix white_adaptation(Chromaticity from, Chromaticity to) {
    const ColorMatrix cones = {
        {{0.8951f, 0.2664f, -0.1614f}, {-0.7502f, 1.7135f, 0.0367f}, {0.0389f, -0.0685f, 1.0296f}}};
    float source[3], target[3];
    transform_white(cones, from, source);
    transform_white(cones, to, target);
    ColorMatrix gains =
        color_matrix_diagonal(target[0] / source[0], target[1] / source[1], target[2] / source[2]);
    return color_matrix_product(color_matrix_inverse(cones), color_matrix_product(gains, cones));
}

ColorMatrix primaries_conversion(const Primaries *from, const Primaries *to) {
    if (primaries_equal(from, to))
        return color_matrix_diagonal(1, 1, 1);
    // XYZ's equal-energy white is only its scale, and says nothing of the light; D65 is taken for that.
    Chromaticity white = primaries_equal(from, &primaries_xyz) ? primaries_rec709.white : from->white;
    ColorMatrix adapted = color_matrix_product(white_adaptation(white, to->white), primaries_to_xyz(from));
    return color_matrix_product(color_matrix_inverse(primaries_to_xyz(to)), adapted);
}
