// Light transport against closed forms.
#include <string.h>

#include "base/memory.h"
#include "lenstrace/pixel.h"
#include "lenstrace/trace/sampler.h"
#include "unit/unit.h"

#define FROM_ABOVE "camera from 0 0.5 0 to 0 0 0 fov 0.1\n"
#define GREY_FLOOR "material grey diffuse color 0.5 0.5 0.5\nquad u 100 0 0 v 0 0 100 material grey\n"

// Defines a test whose body runs once with each instruction set.
#define ON_EVERY_SET(name)                                                                                   \
    static void name##_once(void);                                                                           \
    static void name(void **state) {                                                                         \
        (void)state;                                                                                         \
        FOR_EACH_SIMD_SET name##_once();                                                                     \
    }                                                                                                        \
    static void name##_once(void)

static Scene parsed(const char *text) {
    Scene scene;
    Error error;
    if (!scene_parse(text, strlen(text), "", &scene, &error))
        fail_msg("%s", error.message);
    return scene;
}

typedef struct {
    float direct, indirect, total, darkest, brightest;
} Summary;

// Over a frame of side x side pixels. Frees the scene.
static Summary render_scene(Scene scene, int side, int samples) {
    World *world = world_new(&scene);
    world_set_frame(world, 1);
    Emitters emitters = emitters_new(world);
    Exposure exposure = {world, &emitters, .samples = samples};
    for (int i = 0; i < FRAMES_IN_VIEW; i++)
        assert_true(lens_view_new(&scene.camera.keys[0].pose.camera, side, side, &exposure.views[i]));
    Summary summary = {.darkest = INFINITY};
    for (int i = 0; i < side * side; i++) {
        Pixel pixel;
        Sums sums = {0};
        light_add(&exposure, i % side, i / side, 1, &sums);
        pixels_finish(&exposure, i % side, i / side, 1, &sums, &pixel);
        summary.direct += pixel.direct.y / (float)(side * side);
        summary.indirect += pixel.indirect.y / (float)(side * side);
        summary.darkest = min_float(summary.darkest, pixel.color.y);
        summary.brightest = max_float(summary.brightest, pixel.color.y);
    }
    summary.total = summary.direct + summary.indirect;
    emitters_free(&emitters);
    world_free(world);
    scene_free(&scene);
    return summary;
}

static Summary render(const char *text, int side, int samples) {
    return render_scene(parsed(text), side, samples);
}

static Summary furnace(const char *material, const char *surround) {
    char *text = string_format("render depth 200\ncamera from 1 2 4 to 0 0 0 fov 25\n%s\nmaterial m %s\n"
                               "sphere at 0.5 0 0 radius 0.5 material m\n"
                               "box at -0.5 0 0 size 0.7 0.7 0.7 rotate 10 20 30 material m\n"
                               "quad at 0 -0.7 0 u 2 0 0 v 0 0 2 material m\n",
                               surround, material);
    Summary summary = render(text, 12, 128);
    memory_free(text);
    return summary;
}

ON_EVERY_SET(white_things_vanish_in_a_white_furnace) {
    static const char *const materials[] = {"diffuse color 1 1 1", "metal color 1 1 1", "glass"};
    static const char *const surrounds[] = {"sky", "material w emissive\nsphere radius 9 material w",
                                            "material w emissive\nbox size 12 12 12 material w"};
    for (int m = 0; m < COUNT_OF(materials); m++)
        for (int s = 0; s < COUNT_OF(surrounds); s++) {
            Summary summary = furnace(materials[m], surrounds[s]);
            assert_near(summary.total, 1, 0.004);
            assert_near(summary.darkest, 1, s < 2 ? 0.02 : 0.15);
        }
}

ON_EVERY_SET(rough_surfaces_make_no_light) {
    assert_near(furnace("metal color 1 1 1 roughness 0.2", "sky").total, 0.995, 0.007);
    assert_near(furnace("plastic color 1 1 1 roughness 0", "sky").total, 0.95, 0.05);
    assert_near(furnace("plastic color 1 1 1 roughness 0.5", "sky").total, 0.95, 0.05);
}

// A ray that hit the surface that it left would darken its pixel.
ON_EVERY_SET(no_surface_shadows_itself_at_any_scale) {
    static const char *const shapes[] = {
        "camera from 0 1 2 to 0 0 0 fov 20\nsphere at 0 -1000 0 radius 1000",
        "camera from 0 1 2 to 0 0 0 fov 20\nquad u 1e5 0 0 v 0 0 1e5 rotate 3 20 5",
        "camera from 5000 1 2 to 5000 0 0 fov 5\nbox at 5000 0 0 rotate 10 20 30",
        "camera from 0 0 1000 to 0 0 0 fov 0.05\nsphere",
        "camera from 0 0 0.002 to 0 0 0 fov 20\nsphere radius 0.001"};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        char *text = string_format("sky\n%s", shapes[i]);
        Summary summary = render(text, 16, 16);
        assert_near(summary.darkest, 0.8, 1e-4);
        assert_near(summary.brightest, 0.8, 1e-4);
        memory_free(text);
    }
}

ON_EVERY_SET(a_sphere_gives_the_square_of_its_sine) {
    Summary near =
        render(FROM_ABOVE GREY_FLOOR "material l emissive intensity 8\nsphere at 0 2 0 material l", 1, 1024);
    assert_near(near.direct, 0.5 * 8 / 4, 0.003);
    Summary far = render(FROM_ABOVE GREY_FLOOR
                         "material l emissive intensity 1e8\nsphere at 0 100 0 radius 0.01 material l",
                         1, 16);
    assert_near(far.direct, 0.5, 0.001);
}

ON_EVERY_SET(a_square_gives_its_form_factor) {
    double form_factor = 4 / M_PI * M_SQRT1_2 * atan(M_SQRT1_2);
    Summary summary = render(
        FROM_ABOVE GREY_FLOOR "material l emissive\nquad at 0 1 0 u 2 0 0 v 0 0 2 material l", 1, 2048);
    assert_near(summary.direct, 0.5 * form_factor, 0.002);
}

ON_EVERY_SET(many_lights_add_up) {
    Scene scene = parsed(FROM_ABOVE GREY_FLOOR "random count 300 from -3 -1 -3 to 3 3 3 range 2.5 spots 0.5\n"
                                               "directional direction 0 -1 0 intensity 2");
    double irradiance = 2;
    for (int i = 0; i < 300; i++) {
        const Light *light = &scene.lights.items[i];
        irradiance += light->intensity.y * light_falloff(light, vector3_all(0)) *
                      max_float(vector3_normalize(light->position).y, 0);
    }
    assert_true(irradiance > 3);
    assert_near(render_scene(scene, 1, 8192).direct / (0.5 / M_PI * irradiance), 1, 0.005);
}

// Inside a sphere of albedo a, a light at the centre gives a, and each further bounce a times the last.
ON_EVERY_SET(bounces_make_a_geometric_series) {
#define BALL                                                                                                 \
    FROM_ABOVE "material m diffuse color 0.5 0.5 0.5\nsphere material m\npoint at 0 0 0 range 1000 "         \
               "intensity 3.1415927\n"
    Summary summary = render(BALL "render depth 50", 2, 1024);
    assert_near(summary.direct, 0.5, 1e-3);
    assert_near(summary.indirect, 0.5, 0.005);
    assert_near(render(BALL "render depth 2", 2, 4).indirect, 0.25, 1e-3);
    assert_near(render(BALL "render depth 2 clamp 0.1", 2, 4).total, 0.6, 1e-3);
}

ON_EVERY_SET(glass_reflects_as_fresnel_says) {
#define WATER "sky color 1 1 1\nmaterial g glass color 0 0 0\nquad u 9 0 0 v 0 0 -9 material g\n"
    assert_near(render(FROM_ABOVE WATER, 1, 4096).total, 0.04, 0.001);
    assert_near(render("camera from 0 1 1.5 to 0 0 0 fov 0.1\n" WATER, 1, 4096).total, 0.074,
                0.001); // Brewster's angle
    assert_near(render("camera from 0 -1 1 to 0 0 0 fov 0.1\n" WATER, 1, 16).total, 1,
                1e-6); // from below: total
}

ON_EVERY_SET(a_sun_in_a_map_is_found_with_few_samples) {
    Scene scene = parsed(FROM_ABOVE GREY_FLOOR "sky");
    EnvironmentShape shape = shape_of_width(LAYOUT_LATLONG, 256);
    scene.sky.map = environment_new(shape);
    for (int i = 0; i < shape.width * shape.height; i++)
        scene.sky.map.texels[i] = (Texel){0.1f, 0.1f, 0.1f, 1};
    environment_row(&scene.sky.map, 30)[77] += 1e4f;
    sky_prepare_sampling(&scene.sky);
    MapPosition sun = {77, 30};
    double irradiance =
        0.1 * M_PI + 1e4 * environment_solid_angle(shape, sun) * environment_direction(shape, 0, sun).y;
    Summary summary = render_scene(scene, 4, 256);
    assert_near(summary.total / (0.5 / M_PI * irradiance), 1, 0.01);
    assert_near(summary.brightest / summary.darkest, 1, 0.2);
}

// Lit by an emitter all around, a glossy surface is found both ways; lit by the sky, by its own samples
// alone.
ON_EVERY_SET(glossy_surfaces_agree_between_light_and_surface_samples) {
#define GLOSSY                                                                                               \
    "camera from 0 0.6 0.8 to 0 0 0 fov 0.1\nmaterial m plastic roughness 0.5 metalness 0.5\nquad u 1 0 0 "  \
    "v 0 0 1 material m\nmaterial w emissive\n"
    float by_surface = render(GLOSSY "sky", 2, 4096).total;
    assert_near(render(GLOSSY "box size 3 3 3 material w", 2, 4096).total / by_surface, 1, 0.004);
    assert_near(render(GLOSSY "sphere at -9 9 -9 radius 8 material w\nrepeat count 3 step 9 0 0\nrepeat "
                              "count 3 step 0 0 9\nsky",
                       2, 4096)
                        .total /
                    by_surface,
                1, 0.004);
}

ON_EVERY_SET(samples_fill_every_elementary_interval) {
    enum { BITS = 8, COUNT = 1 << BITS };
    uint32_t seeds[COUNT], indices[COUNT];
    float u[COUNT], v[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        seeds[i] = 7;
        indices[i] = i;
    }
    for (int bits = 0; bits <= BITS; bits++) {
        SIMD(sample_pairs)(seeds, indices, bits, COUNT, u, v);
        bool filled[COUNT] = {false};
        for (int i = 0; i < COUNT; i++) {
            int cell = (int)ldexpf(u[i], bits) << (BITS - bits) | (int)ldexpf(v[i], BITS - bits);
            assert_false(filled[cell]);
            filled[cell] = true;
        }
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(white_things_vanish_in_a_white_furnace),
               cmocka_unit_test(rough_surfaces_make_no_light),
               cmocka_unit_test(no_surface_shadows_itself_at_any_scale),
               cmocka_unit_test(a_sphere_gives_the_square_of_its_sine),
               cmocka_unit_test(a_square_gives_its_form_factor), cmocka_unit_test(many_lights_add_up),
               cmocka_unit_test(bounces_make_a_geometric_series),
               cmocka_unit_test(glass_reflects_as_fresnel_says),
               cmocka_unit_test(a_sun_in_a_map_is_found_with_few_samples),
               cmocka_unit_test(glossy_surfaces_agree_between_light_and_surface_samples),
               cmocka_unit_test(samples_fill_every_elementary_interval))
