#include <math.h>

#include "renderers/camera.h"

Matrix4 matrix4_multiply(const Matrix4 *first, const Matrix4 *then) {
    Matrix4 product;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            double sum = 0;
            for (int inner = 0; inner < 4; inner++)
                sum += (double)first->m[row][inner] * then->m[inner][column];
            product.m[row][column] = (float)sum;
        }
    return product;
}

static double cofactor(const Matrix4 *matrix, int row, int column) {
    double minor[3][3], sum = 0;
    for (int down = 0; down < 3; down++)
        for (int across = 0; across < 3; across++)
            minor[down][across] = matrix->m[down + (down >= row)][across + (across >= column)];
    for (int across = 0; across < 3; across++) {
        int next = (across + 1) % 3, last = (across + 2) % 3;
        sum += minor[0][across] * (minor[1][next] * minor[2][last] - minor[1][last] * minor[2][next]);
    }
    return (row + column) % 2 ? -sum : sum;
}

bool matrix4_invert(const Matrix4 *matrix, Matrix4 *inverse) {
    double determinant = 0;
    for (int column = 0; column < 4; column++)
        determinant += matrix->m[0][column] * cofactor(matrix, 0, column);
    if (!isnormal(determinant))
        return false;
    Matrix4 result;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            result.m[column][row] = (float)(cofactor(matrix, row, column) / determinant);
    *inverse = result;
    return true;
}
