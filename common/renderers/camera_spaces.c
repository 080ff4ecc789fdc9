#include "renderers/camera_spaces.h"

#include <math.h>

static bool about(float value, float wanted) {
    return fabsf(value - wanted) <= 0.02f * fabsf(wanted);
}

static Matrix4 transposed(const Matrix4 *matrix) {
    Matrix4 result;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            result.m[row][column] = matrix->m[column][row];
    return result;
}

// A camera's placement has no perspective, so whichever of these is not all 0 holds the translation.
static bool translates_by_column(const Matrix4 *matrix) {
    const float(*m)[4] = matrix->m;
    return fabsf(m[0][3]) + fabsf(m[1][3]) + fabsf(m[2][3]) >
           fabsf(m[3][0]) + fabsf(m[3][1]) + fabsf(m[3][2]) + 1e-4f;
}

static bool camera_to_ndc(const Camera *camera, Matrix4 *projection) {
    Matrix4 to_world;
    if (!camera->has_world_to_camera || !camera->has_world_to_ndc ||
        !matrix4_invert(&camera->world_to_camera, &to_world))
        return false;
    *projection = matrix4_multiply(&to_world, &camera->world_to_ndc);
    return true;
}

// In an orthographic projection the divisor does not depend on z, but for rounding.
static bool is_perspective(const Matrix4 *projection) {
    return projection->m[2][3] > 1e-4f * fabsf(projection->m[3][3]);
}

// Scales X and Y after the division, and then shifts both.
static void remap_ndc(Camera *camera, float scale_x, float scale_y, float shift) {
    Matrix4 change = {{{scale_x, 0, 0, 0}, {0, scale_y, 0, 0}, {0, 0, 1, 0}, {shift, shift, 0, 1}}};
    camera->world_to_ndc = matrix4_multiply(&camera->world_to_ndc, &change);
}

// OpenGL's space runs from -1 to 1 and others from 0 to 1. pbrt's and RenderMan's have square units, and span
// the shorter side.
static void from_upward_ndc(Camera *camera, const Matrix4 *projection, float shape) {
    const float(*m)[4] = projection->m;
    const float *center = is_perspective(projection) ? m[2] : m[3];
    if (about(center[0], 0.5f * center[3]) && about(center[1], 0.5f * center[3]))
        remap_ndc(camera, 2, 2, -1);
    bool has_square_units = !about(shape, 1) && about(m[0][0], m[1][1]);
    remap_ndc(camera, 0.5f / (has_square_units ? fmaxf(shape, 1) : 1),
              -0.5f * (has_square_units ? fminf(shape, 1) : 1), 0.5f);
}

void camera_normalize_matrices(Camera *camera, const Part *part, bool always_transposed) {
    static const Matrix4 mirror_z = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, 1}}};
    if (camera->has_world_to_camera &&
        (always_transposed || translates_by_column(&camera->world_to_camera))) {
        camera->world_to_camera = transposed(&camera->world_to_camera);
        camera->world_to_ndc = transposed(&camera->world_to_ndc);
    }
    Matrix4 projection;
    if (!camera_to_ndc(camera, &projection))
        return;
    // Karma may write worldToCamera under both names.
    bool is_copy = about(projection.m[0][0], 1) && about(projection.m[1][1], 1) &&
                   about(projection.m[2][2], 1) && fabsf(projection.m[2][3]) < 1e-4f;
    camera->mirrored_z = projection.m[2][3] < -1e-4f * fabsf(projection.m[3][3]);
    if (camera->mirrored_z) {
        camera->world_to_camera = matrix4_multiply(&camera->world_to_camera, &mirror_z);
        camera_to_ndc(camera, &projection);
    }
    Box display = part->display_window;
    float shape = (float)display.width * part_pixel_aspect(part) / (float)display.height;
    if (projection.m[1][1] > 0) {
        from_upward_ndc(camera, &projection, shape);
        camera_to_ndc(camera, &projection);
    }
    // Matrices that would stretch the picture are from before it was cropped, or are misread.
    camera->has_world_to_ndc =
        !is_copy && about(fabsf(projection.m[1][1]), fabsf(projection.m[0][0]) * shape);
}

bool camera_matrix_projection(const Camera *camera, Box display, Projection *projection) {
    Matrix4 to_ndc;
    if (!camera_to_ndc(camera, &to_ndc) || !is_perspective(&to_ndc))
        return false;
    float width = (float)display.width / to_ndc.m[2][3], height = (float)display.height / to_ndc.m[2][3];
    *projection =
        (Projection){{to_ndc.m[0][0] * width, -to_ndc.m[1][1] * height},
                     {display.x + to_ndc.m[2][0] * width - 0.5f, display.y + to_ndc.m[2][1] * height - 0.5f}};
    return projection->focal[0] > 0 && projection->focal[1] > 0;
}
