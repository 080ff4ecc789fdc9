// Lens values and matrices in headers.
#include "renderers/camera.h"

#include "unit/unit.h"

static Frame *frame;

static Part *fresh_part(void) {
    frame_free(frame);
    frame = frame_new("test");
    return frame_add_part(frame, (Box){0, 0, 1, 1}, (Box){-10, 20, 200, 100});
}

static const Matrix4 turned = {{{0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}, {1, 2, 3, 1}}};

static void assert_projection(const Camera *camera, float focal) {
    Projection projection;
    assert_true(camera_projection(camera, frame->parts[0], &projection));
    assert_near(projection.focal[0], focal, 1e-3);
    assert_near(projection.focal[1], focal, 1e-3);
    assert_near(projection.center[0], 89.5, 1e-3);
    assert_near(projection.center[1], 69.5, 1e-3);
}

static void what_is_written_is_read(void **state) {
    (void)state;
    camera_write(fresh_part(), &(Lens){50, 2, 25, 300, 0.01}, &turned);
    Camera camera = camera_read(frame, NULL);
    assert_near(camera.focal, 50, 1e-5);
    assert_near(camera.sensor, 25, 0);
    assert_near(camera.fstop, 2, 0);
    assert_near(camera.focus_meters, 3, 0);
    assert_near(camera.focus, 300, 1e-4);
    assert_false(camera.mirrored_z);
    assert_projection(&camera, 400);
    // The camera-space point (-1, 0.5, 4) is the top left corner.
    Matrix4 point = {{{1, -1.5f, 2, 1}}}, ndc = matrix4_multiply(&point, &camera.world_to_ndc);
    assert_near(ndc.m[0][0], 0, 1e-5);
    assert_near(ndc.m[0][1], 0, 1e-5);
    assert_near(ndc.m[0][3], 4, 1e-5);
}

static void opengl_matrices_are_converted(void **state) {
    (void)state;
    Attributes *attributes = &fresh_part()->attributes;
    Matrix4 frustum = {{{4, 0, 0, 0}, {0, 8, 0, 0}, {0, 0, -1, -1}, {0, 0, -0.2f, 0}}};
    Matrix4 to_clip = matrix4_multiply(&turned, &frustum), inverse;
    attributes_set(attributes, "worldToCamera", "m44f", &turned, sizeof turned);
    attributes_set(attributes, "worldToNDC", "m44f", &to_clip, sizeof to_clip);
    Camera camera = camera_read(frame, NULL);
    assert_true(camera.mirrored_z);
    assert_near(camera.world_to_camera.m[3][2], -3, 0);
    assert_near(camera.field_of_view, 28.0725, 1e-3);
    assert_projection(&camera, 400);
    assert_false(matrix4_invert(&(Matrix4){0}, &inverse));
}

static void vendors_attributes(void **state) {
    (void)state;
    Attributes *attributes = &fresh_part()->attributes;
    attributes_set_float(attributes, "rs/camera/fov", 90);
    attributes_set(attributes, "rs/camera/aperture", "v2f", (float[]){1, 0.5f}, 2 * sizeof(float));
    Camera camera = camera_read(frame, NULL);
    assert_near(camera.focal, 12.7, 1e-5);
    assert_true(isnan(camera.meters_per_unit));
    assert_projection(&camera, 100);

    attributes = &fresh_part()->attributes;
    attributes_set_float(attributes, "cameraFocalLength", 10);
    attributes_set_float(attributes, "cameraAperture", 36);
    attributes_set_float(attributes, "cameraFov", 90);
    assert_near(camera_read(frame, NULL).sensor, 20, 1e-5);
}

static Matrix4 flipped(Matrix4 matrix) {
    Matrix4 result;
    for (int index = 0; index < 16; index++)
        result.m[index / 4][index % 4] = matrix.m[index % 4][index / 4];
    return result;
}

static void other_screen_spaces_are_converted(void **state) {
    (void)state;
    const struct {
        const char *name;
        Matrix4 projection;
        bool is_transposed;
    } cases[] = {
        {"worldToNDC", {{{4, 0, 0, 0}, {0, 4, 0, 0}, {0.5f, 0.5f, 1, 1}, {0, 0, -0.1f, 0}}}, true}, // pbrt
        {"worldToScreen", {{{4, 0, 0, 0}, {0, 8, 0, 0}, {0, 0, 1, 1}, {0, 0, -0.1f, 0}}}},          // Arnold
        {"worldToNDC",
         {{{8, 0, 0, 0}, {0, 8, 0, 0}, {0, 0, 1, 1}, {0, 0, -0.1f, 0}}}}, // the shorter side spans 2
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        Attributes *attributes = &fresh_part()->attributes;
        Matrix4 matrices[2] = {turned, matrix4_multiply(&turned, &cases[index].projection)};
        for (int which = 0; which < 2; which++) {
            Matrix4 stored = cases[index].is_transposed ? flipped(matrices[which]) : matrices[which];
            attributes_set(attributes, which ? cases[index].name : "worldToCamera", "m44f", &stored,
                           sizeof stored);
        }
        Camera camera = camera_read(frame, NULL);
        assert_near(camera.world_to_camera.m[3][1], 2, 0);
        assert_near(camera.field_of_view, 28.0725, 1e-3);
        assert_projection(&camera, 400);
    }
    attributes_set(&frame->parts[0]->attributes, "worldToNDC", "m44f", &turned, sizeof turned);
    assert_false(camera_read(frame, NULL).has_world_to_ndc);
}

static void only_the_imaged_part_of_the_sensor_counts(void **state) {
    (void)state;
    Attributes *attributes = &fresh_part()->attributes;
    attributes_set(attributes, "sensorOverallDimensions", "v2f", (float[]){36, 12}, 2 * sizeof(float));
    assert_near(camera_read(frame, NULL).sensor, 24, 1e-5);
    attributes_set(attributes, "sensorAcquisitionRectangle", "box2i", (int[]){100, 0, 2099, 999},
                   4 * sizeof(int));
    attributes_set_float(attributes, "sensorPhotositePitch", 6);
    assert_near(camera_read(frame, NULL).sensor, 12, 1e-5);
}

static void a_value_must_suit_its_type_renderer_and_size(void **state) {
    (void)state;
    Attributes *attributes = &fresh_part()->attributes;
    attributes_set(attributes, "aperture", "v2f", (float[]){1, 1}, 2 * sizeof(float));
    attributes_set_float(attributes, "nominalFocalLength", 0.05f);
    attributes_set(attributes, "sensorOverallDimensions", "v2f", (float[]){0.036f, 0.018f},
                   2 * sizeof(float));
    Camera camera = camera_read(frame, NULL);
    assert_true(isnan(camera.fstop) && isnan(camera.focal) && isnan(camera.sensor));

    attributes_set_float(attributes, "aperture", 41.4f);
    attributes_set_float(attributes, "focal", 0.5f);
    camera = camera_read(frame, NULL);
    assert_true(isnan(camera.fstop) && isnan(camera.field_of_view));
    attributes_set_string(attributes, "comments", "created with guerilla render 2.3.8");
    assert_near(camera_read(frame, NULL).field_of_view, 90, 1e-4);
}

static void nonsense_is_unknown(void **state) {
    (void)state;
    Attributes *attributes = &fresh_part()->attributes;
    attributes_set_float(attributes, "aperture", 0);
    attributes_set_float(attributes, "nominalFocalLength", INFINITY);
    attributes_set_string(attributes, "focus", "far");
    attributes_set_string(attributes, "Note", "postlens: sensor=-3 focal=inf fstop");
    Camera camera = camera_read(frame, NULL);
    assert_true(isnan(camera.fstop) && isnan(camera.focal) && isnan(camera.focus) && isnan(camera.sensor));
    assert_false(camera_projection(&camera, frame->parts[0], &(Projection){0}));
}

RUN_UNIT_TESTS(cmocka_unit_test(what_is_written_is_read), cmocka_unit_test(opengl_matrices_are_converted),
               cmocka_unit_test(vendors_attributes), cmocka_unit_test(other_screen_spaces_are_converted),
               cmocka_unit_test(only_the_imaged_part_of_the_sensor_counts),
               cmocka_unit_test(a_value_must_suit_its_type_renderer_and_size),
               cmocka_unit_test(nonsense_is_unknown))
