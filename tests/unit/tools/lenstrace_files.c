// Scene and OBJ files.
#include <string.h>

#include "lenstrace/scene/placement.h"
#include "unit/unit.h"

#define CAMERA "camera from 0 0 1 to 0 0 0\n"
#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

typedef struct {
    const char *text, *message;
} Mistake;

static void assert_says(const Error *error, const char *expected) {
    if (!strstr(error->message, expected))
        fail_msg("'%s' lacks '%s'", error->message, expected);
}

static void mistakes_in_a_scene_name_their_line(void **state) {
    (void)state;
    static const Mistake mistakes[] = {
        {"sphere", "has no camera"},
        {CAMERA "\n# note\nsphear", "line 4: 'sphear' is unknown"},
        {CAMERA CAMERA, "line 2: a second 'camera'"},
        {"camera from 0 0 1", "line 1: 'camera' needs 'to'"},
        {"camera from 0 0 1 to 0 0 1", "line 1: the camera looks at its own position"},
        {"camera from 0 0 1 to 0 0 0 fov 20 focal 50", "line 1: the camera has both"},
        {CAMERA "key frame 9 fstop 2", "line 2: to key 'fstop'"},
        {CAMERA "key frame 9\nkey frame 9", "line 3: frame 9 comes after frame 9"},
        {CAMERA "sky\nkey frame 2", "line 3: 'key' must come straight after"},
        {CAMERA "repeat count 2 step 1 0 0", "line 2: 'repeat' must come"},
        {CAMERA "sphere radius 0,5", "line 2: '0,5' is not a number"},
        {CAMERA "sphere radius -1", "line 2: radius is -1"},
        {CAMERA "sphere at 1 2", "line 2: a number is missing"},
        {CAMERA "sphere at 1 2 3 4", "line 2: the number '4' is one too many"},
        {CAMERA "sphere radius 1 radius 2", "line 2: 'radius' is given twice"},
        {CAMERA "sphere material gold", "line 2: no material is named 'gold'"},
        {CAMERA "quad u 1 0 0 v 2 0 0", "line 2: the quad has no area"},
        {CAMERA "material a wood", "line 2: write 'material NAME TYPE'"},
        {CAMERA "material a diffuse color 255 0 0", "line 2: color is 255; give a value from 0 to 1"},
        {CAMERA "material a diffuse ior 2", "line 2: 'material' has no 'ior'"},
        {CAMERA "material a glass\nmaterial a metal", "line 3: there is already a material"},
        {CAMERA "mesh file absent.obj", "line 2: absent.obj: cannot read"},
        {CAMERA "render samples 1.5", "line 2: samples is 1.5; give a whole number"},
        {CAMERA "box\nrepeat count 2000 step 1 0 0\nrepeat count 2000 step 0 1 0",
         "line 4: goes over the limit"}};
    for (int i = 0; i < COUNT_OF(mistakes); i++) {
        Scene scene;
        Error error;
        assert_false(scene_parse(mistakes[i].text, strlen(mistakes[i].text), "", &scene, &error));
        assert_says(&error, mistakes[i].message);
        scene_free(&scene);
    }
}

static void keys_interpolate_and_repeats_follow_them(void **state) {
    (void)state;
    const char *text = "\xEF\xBB\xBF" CAMERA "Sphere AT 1 0 0 radius 2 # note\r\n\tkey frame 5 at 5 0 0\r\n"
                       "key frame 9 ease radius 4 rotate 0 0 90\nrepeat count 3 step 0 1 0 bend 0 0 7";
    Scene scene;
    Error error;
    assert_true(scene_parse(text, strlen(text), "", &scene, &error));
    assert_int_equal(scene.object_count, 3);
    assert_near(placement_of(&scene, 0, -3).origin.x, 1, 0);
    assert_near(placement_of(&scene, 0, 2).origin.x, 2, 1e-6);
    assert_near(vector3_length(placement_of(&scene, 0, 6).axes.x), 2 + 2 * 0.15625, 1e-6);
    Placement last = placement_of(&scene, 1, 99);
    assert_near(vector3_length(vector3_subtract(last.origin, vector3(5, 1, 7))), 0, 1e-6);
    assert_near(last.axes.x.y, 4, 1e-6);
    assert_near(placement_of(&scene, 2, 1).origin.z, 0, 0);
    scene_free(&scene);
}

static void a_focus_pull_starts_from_what_the_camera_looks_at(void **state) {
    (void)state;
    const char *text = CAMERA "key frame 3 focus 5";
    Scene scene;
    Error error;
    assert_true(scene_parse(text, strlen(text), "", &scene, &error));
    assert_near(track_pose(&scene.camera, 2).camera.focus, 3, 0);
    scene_free(&scene);
}

static float obj_area(const char *text) {
    Mesh mesh = {0};
    Error error;
    if (!mesh_parse_obj(text, strlen(text), &mesh, &error))
        fail_msg("%s", error.message);
    float area = 0;
    for (int i = 0; i < mesh.triangle_count; i++) {
        const int *corners = mesh.triangles[i].corners;
        Vector3 first = mesh.positions[corners[0]];
        area += vector3_length(vector3_cross(vector3_subtract(mesh.positions[corners[1]], first),
                                             vector3_subtract(mesh.positions[corners[2]], first))) /
                2;
    }
    mesh_free(&mesh);
    return area;
}

static void every_way_to_write_a_face_is_read(void **state) {
    (void)state;
    assert_near(obj_area(SQUARE "f 1 2 3 4"), 1, 0);
    assert_near(obj_area(SQUARE "f -4 -3 -2\r\nf 1 3 4\r\n"), 1, 0);
    assert_near(
        obj_area("mtllib a.mtl\no a\n" SQUARE "vt 0 0\nvn 0 0 1\ns off\nusemtl b\nf 1/1 2//1 3/1/1 4/1/-1"),
        1, 0);
    assert_near(obj_area("# C:\\models\\\n" SQUARE "f 1 2 \\\r\n3\\ \n4 \\"), 1, 0);
    assert_near(obj_area(SQUARE "f 1 1 1 1 1"), 0, 0);
}

static void concave_faces_keep_their_area(void **state) {
    (void)state;
#define LETTER_L "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\n"
    static const char *const starts[] = {LETTER_L "f 1 2 3 4 5 6", LETTER_L "f 2 3 4 5 6 1",
                                         LETTER_L "f 5 6 1 2 3 4", LETTER_L "f 6 1 2 3 4 5",
                                         LETTER_L "f 6 5 4 3 2 1"};
    for (int i = 0; i < COUNT_OF(starts); i++)
        assert_near(obj_area(starts[i]), 3, 0);
}

static void mistakes_in_a_mesh_name_their_line(void **state) {
    (void)state;
    static const Mistake mistakes[] = {{SQUARE, "has no faces"},
                                       {SQUARE "f 1 2 5", "line 5: the face names vertex 5"},
                                       {SQUARE "f 0 1 2", "line 5: the face names vertex 0"},
                                       {SQUARE "f 1//1 2//1 3//1", "line 5: the face names normal 1"},
                                       {SQUARE "f 1 2", "line 5: a face needs 3"},
                                       {SQUARE "f 1 2 3/1/1/", "line 5: '3/1/1/' is no corner"},
                                       {"v 0 nan 0", "line 1: 'nan' is not a number"},
                                       {"ply", "line 1: 'ply' is no part of an OBJ"}};
    for (int i = 0; i < COUNT_OF(mistakes); i++) {
        Mesh mesh = {0};
        Error error;
        assert_false(mesh_parse_obj(mistakes[i].text, strlen(mistakes[i].text), &mesh, &error));
        assert_says(&error, mistakes[i].message);
        mesh_free(&mesh);
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(mistakes_in_a_scene_name_their_line),
               cmocka_unit_test(keys_interpolate_and_repeats_follow_them),
               cmocka_unit_test(a_focus_pull_starts_from_what_the_camera_looks_at),
               cmocka_unit_test(every_way_to_write_a_face_is_read),
               cmocka_unit_test(concave_faces_keep_their_area),
               cmocka_unit_test(mistakes_in_a_mesh_name_their_line))
