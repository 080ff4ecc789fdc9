// What dofscatter promises beyond the checks that every defocus method shares.
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "dofscatter/methods.h"

static const Aperture disc = {.squeeze = 1};

typedef struct {
    float color[4], radius;
} Pixel;

typedef Pixel Picture(int x, int y, float parameter);

static DefocusScene scene_of(Picture *picture, float parameter, int width, int height) {
    DefocusScene scene = {.least_radius = INFINITY,
                          .greatest_radius = -INFINITY,
                          .display = {0, 0, width, height},
                          .aperture = &disc};
    planes_new(scene.color, 4, width, height, DEFOCUS_BORDER);
    scene.radius = plane_new(width, height, DEFOCUS_BORDER);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            Pixel pixel = picture(x, y, parameter);
            for (int channel = 0; channel < 4; channel++)
                plane_row(&scene.color[channel], y)[x] = pixel.color[channel];
            plane_row(&scene.radius, y)[x] = pixel.radius;
            scene.least_radius = fminf(scene.least_radius, pixel.radius);
            scene.greatest_radius = fmaxf(scene.greatest_radius, pixel.radius);
        }
    }
    for (int channel = 0; channel < 5; channel++)
        plane_extend_edges(channel < 4 ? &scene.color[channel] : &scene.radius);
    return scene;
}

static void scene_free(DefocusScene *scene) {
    planes_free(scene->color, 4);
    plane_free(&scene->radius);
}

static void write_to_planes(void *context, Box row, float *const values[]) {
    const Plane *planes = context;
    for (int index = 0; index < 4; index++)
        memcpy(plane_row(&planes[index], row.y) + row.x, values[index], (size_t)row.width * sizeof(float));
}

static void blur_scene(ScatterMethod *method, const DefocusScene *scene, Plane result[4]) {
    Subject subject = subject_of(scene);
    planes_new(result, 4, scene->radius.width, scene->radius.height, 0);
    method(&(Scatter){&subject, .wanted = value_bit(4) - 1, {write_to_planes, result}});
}

static void blur(ScatterMethod *method, Picture *picture, float parameter, int width, int height,
                 Plane result[4]) {
    DefocusScene scene = scene_of(picture, parameter, width, height);
    blur_scene(method, &scene, result);
    scene_free(&scene);
}

// Frees both.
static double rms_difference(Plane a[4], Plane b[4]) {
    double sum = 0;
    for (int channel = 0; channel < 4; channel++)
        for (int y = 0; y < a->height; y++)
            for (int x = 0; x < a->width; x++)
                sum += pow(plane_row(&a[channel], y)[x] - plane_row(&b[channel], y)[x], 2);
    sum /= 4.0 * a->width * a->height;
    planes_free(a, 4);
    planes_free(b, 4);
    return sqrt(sum);
}

// A ball and a pole before a chequered floor that slopes away.
static Pixel courtyard(int x, int y, float focus) {
    if (hypot(x - 40, y - 36) < 17)
        return (Pixel){{0.9f, 0.2f, 0.1f, 1}, -11 - focus};
    if (abs(x - 100 + y / 5) < 4)
        return (Pixel){{0.1f, 0.7f, 0.2f, 1}, -3 - focus};
    float tone = (x / 9 + y / 7) % 2 ? 0.7f : 0.2f;
    return (Pixel){{tone, tone, 0.5f, 1}, 19 - 0.2f * (float)y - focus};
}

static void layered_agrees_with_sorted_on_every_instruction_set(void **state) {
    (void)state;
    FOR_EACH_SIMD_SET {
        Plane fast[4], plain[4];
        blur(scatter_layered, courtyard, 0, 131, 77, fast);
        blur(scatter_sorted, courtyard, 0, 131, 77, plain);
        assert_near(rms_difference(fast, plain), 0, 0.01); // 40 dB: they differ in how occluders overlap
    }
}

static void instruction_sets_agree(void **state) {
    (void)state;
    FOR_EACH_SIMD_SET {
        Plane wide[4], baseline[4];
        blur(scatter_layered, courtyard, 3, 131, 77, wide);
        SimdSet set = simd_set;
        simd_set = SIMD_BASELINE;
        blur(scatter_layered, courtyard, 3, 131, 77, baseline);
        simd_set = set;
        assert_near(rms_difference(wide, baseline), 0, 1e-4);
    }
}

static void a_focus_pull_changes_the_picture_evenly(void **state) {
    (void)state;
    for (int step = 0; step < 40; step++) {
        Plane before[4], after[4];
        float focus = -12 + 0.8f * (float)step;
        blur(scatter_layered, courtyard, focus - 0.01f, 131, 77, before);
        blur(scatter_layered, courtyard, focus + 0.01f, 131, 77, after);
        assert_near(rms_difference(before, after), 0, 0.0015);
    }
}

static Pixel star(int x, int y, float radius) {
    float light = x == (int)fabsf(radius) + 9 && y == x ? 1000 : 0;
    return (Pixel){{light, light, light, 1}, radius};
}

static void a_point_becomes_a_disc_of_its_own_radius(void **state) {
    (void)state;
    static const float radii[] = {0.7f, 1.3f, -2.2f, 5.5f, 8.4f, -11.3f, 37, 150};
    for (int index = 0; index < COUNT_OF(radii); index++) {
        float radius = fabsf(radii[index]);
        int centre = (int)radius + 9, size = 2 * centre + 1;
        Plane result[4];
        blur(scatter_layered, star, radii[index], size, size, result);
        double sum = 0, moment = 0;
        for (int y = 0; y < size; y++) {
            for (int x = 0; x < size; x++) {
                double value = plane_row(&result[0], y)[x], distance = hypot(x - centre, y - centre);
                sum += value;
                moment += value * distance * distance;
                if (distance > radius + 1.5)
                    assert_near(value, 0, 0);
            }
        }
        assert_near(sum, 1000, 3);
        assert_near(sqrt(2 * moment / sum), radius, 0.015 * radius);
        planes_free(result, 4);
    }
}

static Pixel half_plane(int x, int y, float radius) {
    (void)y;
    float tone = (float)x < 2 * radius;
    return (Pixel){{tone, tone, tone, 1}, radius};
}

static void an_edge_follows_the_discs_profile_at_any_radius(void **state) {
    (void)state;
    static const float radii[] = {9, 22, 75, 256, 512};
    for (int index = 0; index < COUNT_OF(radii); index++) {
        Plane result[4];
        blur(scatter_layered, half_plane, radii[index], 4 * (int)radii[index], 3, result);
        for (int x = 0; x < result->width; x++) {
            double cut = fmax(fmin((x + 0.5) / radii[index] - 2, 1), -1);
            assert_near(plane_row(&result[0], 1)[x], (acos(cut) - cut * sqrt(1 - cut * cut)) / M_PI, 0.015);
        }
        planes_free(result, 4);
    }
}

// A sharp white square whose right column is mixed with a blurred blue sky, and has the sky's depth.
static Pixel antialiased(int x, int y, float share) {
    float cover = y < 10 || y >= 40 || x < 10 || x > 30 ? 0 : x == 30 ? share : 1;
    return (Pixel){{cover, cover, 0.5f + cover / 2, 1}, cover > 0.5f ? 0 : 12};
}

static void a_mixed_pixel_keeps_its_mix_and_leaves_no_halo(void **state) {
    (void)state;
    Plane result[4];
    blur(scatter_layered, antialiased, 0.35f, 60, 50, result);
    assert_near(plane_row(&result[0], 25)[30], 0.35, 0.02);
    assert_near(plane_row(&result[0], 25)[33], 0, 0.003); // 0.018 if the pixel were blurred whole
    planes_free(result, 4);
}

// A sharp red wall, with a distant lamp half hidden behind its edge.
static Pixel peeping_lamp(int x, int y, float light) {
    float lamp = y < 24 || y > 26 ? 0 : x == 30 ? light / 3 : x == 31 ? light : 0;
    return x <= 30 ? (Pixel){{0.5f + lamp, lamp, lamp, 1}, 0} : (Pixel){{lamp, lamp, 0.1f + lamp, 1}, 14};
}

static void a_lamp_behind_a_sharp_edge_leaves_no_speck_on_it(void **state) {
    (void)state;
    Plane result[4];
    blur(scatter_layered, peeping_lamp, 20, 60, 50, result);
    assert_near(plane_row(&result[1], 25)[30], 0, 0.2);
    assert_true(plane_row(&result[1], 25)[42] > 0.08f);
    assert_near(plane_row(&result[1], 25)[47], 0, 0.005);
    planes_free(result, 4);
}

// A thin blurred pole before a sharp wall whose lower half is dark.
static Pixel pole(int x, int y, float radius) {
    if (x >= 28 && x < 34)
        return (Pixel){{1, 0, 0, 1}, radius};
    return (Pixel){{0, y >= 18 ? 0 : 1, 0, 1}, 0};
}

static void an_edge_continues_behind_a_blurred_pole(void **state) {
    (void)state;
    Plane result[4];
    blur(scatter_layered, pole, -20, 64, 44, result);
    double cover = 6 * 2 * 20 / (M_PI * 20 * 20);
    assert_near(plane_row(&result[0], 10)[31], cover, 0.01);
    assert_near(plane_row(&result[1], 15)[31], 1 - cover, 0.01);
    assert_near(plane_row(&result[1], 20)[31], 0, 0.05);
    planes_free(result, 4);
}

static Pixel white_at_random_radii(int x, int y, float range) {
    uint32_t seed = (uint32_t)(x / 3 * 7919 + y / 2 * 104729);
    random_unit(&seed);
    return (Pixel){{1, 1, 1, 1}, (2 * random_unit(&seed) - 1) * range};
}

static void white_stays_white_at_any_size(void **state) {
    (void)state;
    static const int sizes[][3] = {{1, 1, 3}, {1, 70, 40}, {113, 1, 9}, {17, 65, 2000}, {115, 66, 30}};
    for (int index = 0; index < COUNT_OF(sizes); index++) {
        FOR_EACH_SIMD_SET {
            Plane result[4];
            DefocusScene white =
                scene_of(white_at_random_radii, (float)sizes[index][2], sizes[index][0], sizes[index][1]);
            blur_scene(scatter_layered, &white, result);
            assert_near(rms_difference(result, white.color), 0, 1e-5);
            scene_free(&white);
        }
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(layered_agrees_with_sorted_on_every_instruction_set),
               cmocka_unit_test(instruction_sets_agree),
               cmocka_unit_test(a_focus_pull_changes_the_picture_evenly),
               cmocka_unit_test(a_point_becomes_a_disc_of_its_own_radius),
               cmocka_unit_test(an_edge_follows_the_discs_profile_at_any_radius),
               cmocka_unit_test(a_mixed_pixel_keeps_its_mix_and_leaves_no_halo),
               cmocka_unit_test(an_edge_continues_behind_a_blurred_pole),
               cmocka_unit_test(a_lamp_behind_a_sharp_edge_leaves_no_speck_on_it),
               cmocka_unit_test(white_stays_white_at_any_size))
