#include <string.h>

#include "base/memory.h"
#include "deferred/lighting.h"
#include "kernels/convert.h"
#include "unit.h"

// A camera at the origin of a world that is its own space, looking along +Z at random surfaces.
typedef struct {
    Frame *frame;
    GBuffer gbuffer;
} Shot;

static void put(const Channel *channel, int x, int y, float value) {
    channel_write_row(channel, x, y, 1, &value);
}

static float get(const Channel *channel, int x, int y) {
    float value;
    channel_read_row(channel, x, y, 1, 0, &value);
    return value;
}

static Vector3 get3(Channel *const channels[3], int x, int y) {
    return vector3(get(channels[0], x, y), get(channels[1], x, y), get(channels[2], x, y));
}

static void put3(Channel *const channels[3], int x, int y, Vector3 value) {
    put(channels[0], x, y, value.x);
    put(channels[1], x, y, value.y);
    put(channels[2], x, y, value.z);
}

static Vector3 random_vector(uint32_t *seed) {
    float x = random_unit(seed), y = random_unit(seed);
    return vector3(x, y, random_unit(seed));
}

static void add_channels(Part *part, Channel **channels, int count) {
    for (int index = 0; index < count; index++) {
        channels[index] = part_declare_channel(part, "pass", PIXEL_FLOAT);
        channel_allocate(channels[index]);
    }
}

#define EACH_PIXEL(box)                                                                                      \
    for (int y = (box).y; y < (box).y + (box).height; y++)                                                   \
        for (int x = (box).x; x < (box).x + (box).width; x++)

// Steps in depth, some sky, and positions that stray from their pixels' rays, a few to behind the eye.
static Shot shot_new(int width, int height) {
    Basis same = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Box window = {-width / 2, -height / 2, width, height};
    Shot shot = {frame_new("test"),
                 {window,
                  {.axes = same, .projection = {{60, 60}}},
                  .normal = {.axes = same, .scale = 1},
                  .position = {.axes = same, .scale = 1}}};
    GBuffer *gbuffer = &shot.gbuffer;
    Part *part = frame_add_part(shot.frame, window, window);
    add_channels(part, gbuffer->normal.channels, 3);
    add_channels(part, gbuffer->position.channels, 3);
    add_channels(part, gbuffer->albedo, 3);
    add_channels(part, gbuffer->color, 3);
    add_channels(part, &gbuffer->roughness.channel, 1);
    add_channels(part, &gbuffer->metalness.channel, 1);
    uint32_t seed = 1;
    EACH_PIXEL(window) {
        float depth = x == 7 && y == 3 ? -1 : 2 + (float)((x + 1000) / 21 % 3 * 2) + (float)y / 100;
        Vector3 position = vector3_add_scaled(vector3((float)x / 60 * depth, (float)-y / 60 * depth, depth),
                                              random_vector(&seed), 0.1f);
        Vector3 normal =
            vector3_add_scaled(vector3_normalize(vector3_negate(position)), random_vector(&seed), 0.4f);
        put3(gbuffer->position.channels, x, y, position);
        put3(gbuffer->normal.channels, x, y, x > 20 && y < -10 ? vector3_all(0) : vector3_normalize(normal));
        put3(gbuffer->albedo, x, y, random_vector(&seed));
        put(gbuffer->roughness.channel, x, y, 0.3f + 0.7f * random_unit(&seed));
        put(gbuffer->metalness.channel, x, y, random_unit(&seed));
    }
    return shot;
}

static Lights lights_of(const char *text) {
    Lights lights = {0};
    Error error;
    assert_true(lights_parse(text, strlen(text), &lights, &error));
    return lights;
}

static const char many_lights[] = "random count 100 from -5 -3 -3 to 5 3 8 range 1.5 spots 0.5\n"
                                  "spot at 0 0 1 direction 1 0 0.2 range 9 angle 170\n"
                                  "spot at 1 0 -1 direction 0 0 1 range 9 angle 20\n"
                                  "point at 0 0 -1.6 range 1\n"
                                  "directional direction 0.3 -1 0.5 color 1 0.5 0.2\n";

// The red of one pixel, from the scalar formulas that the path tracer uses.
static float red_by_definition(const GBuffer *gbuffer, Brdf brdf, const Lights *lights, int x, int y) {
    Vector3 position = get3(gbuffer->position.channels, x, y), normal = get3(gbuffer->normal.channels, x, y);
    Vector3 view = vector3_normalize(vector3_negate(position));
    float albedo = get(gbuffer->albedo[0], x, y), metalness = get(gbuffer->metalness.channel, x, y), sum = 0;
    Gloss gloss = brdf_gloss(brdf, get(gbuffer->roughness.channel, x, y));
    for (const Light *light = lights->items; light < lights->items + lights->count; light++) {
        Vector3 toward = light->type == LIGHT_DIRECTIONAL
                             ? vector3_negate(light->direction)
                             : vector3_normalize(vector3_subtract(light->position, position));
        float cosine = vector3_dot(toward, normal);
        if (cosine <= 0)
            continue;
        Lobes lobes = brdf_lobes(brdf, gloss, cosine, vector3_dot(view, normal), vector3_dot(view, toward));
        sum +=
            brdf_value(lobes, brdf_diffuse_color(brdf, albedo, metalness), brdf_head_on(albedo, metalness)) *
            cosine * light_falloff(light, position) * light->intensity.x;
    }
    return sum;
}

static void assert_every_method_is_right(int width, int height, Brdf brdf) {
    Shot shot = shot_new(width, height);
    Box window = shot.gbuffer.window;
    Lights lights = lights_of(many_lights);
    float *expected = NEW_ARRAY(float, width *height), *next = expected;
    EACH_PIXEL(window) *next++ = red_by_definition(&shot.gbuffer, brdf, &lights, x, y);
    FOR_EACH_SIMD_SET for (Method method = 0; method < METHOD_COUNT; method++) {
        light_gbuffer(&(Lighting){method, brdf, &lights}, &shot.gbuffer, NULL);
        next = expected;
        EACH_PIXEL(window) {
            assert_near(get(shot.gbuffer.color[0], x, y), *next, 1e-5 + 5e-4 * *next);
            next++;
        }
    }
    memory_free(expected);
    lights_free(&lights);
    frame_free(shot.frame);
}

static void methods_match_the_formulas_at_any_size(void **state) {
    (void)state;
    assert_every_method_is_right(1, 1, BRDF_GGX);
    assert_every_method_is_right(67, 37, BRDF_GGX);
    assert_every_method_is_right(259, 3, BRDF_GGX);
}

static void methods_match_the_formulas_for_every_model(void **state) {
    (void)state;
    for (Brdf brdf = 0; brdf < BRDF_COUNT; brdf++)
        assert_every_method_is_right(19, 9, brdf);
}

static void clusters_cull_the_most(void **state) {
    (void)state;
    Shot shot = shot_new(160, 96);
    Lights lights = lights_of(many_lights);
    Plane counts = plane_new(160, 96, 0);
    long totals[METHOD_COUNT] = {0};
    for (Method method = 0; method < METHOD_COUNT; method++) {
        light_gbuffer(&(Lighting){method, BRDF_LAMBERT, &lights}, &shot.gbuffer, &counts);
        EACH_PIXEL(((Box){0, 0, 160, 96})) totals[method] += (long)plane_row(&counts, y)[x];
    }
    assert_in_range(totals[METHOD_CLASSIC], totals[METHOD_CLUSTERED] * 2, totals[METHOD_EXHAUSTIVE] / 4);
    assert_in_range(totals[METHOD_TILED], totals[METHOD_CLUSTERED] * 2, totals[METHOD_EXHAUSTIVE] / 4);
    plane_free(&counts);
    lights_free(&lights);
    frame_free(shot.frame);
}

// Directional lights on a Fibonacci spiral, which together are a sky of radiance 1.
static Lights even_sky(void) {
    enum { COUNT = 4000 };
    Lights lights = {NEW_ARRAY(Light, COUNT), COUNT};
    for (int index = 0; index < COUNT; index++) {
        float z = 1 - (2 * (float)index + 1) / COUNT, ring = sqrtf(1 - z * z),
              angle = 2.39996323f * (float)index;
        lights.items[index] = (Light){LIGHT_DIRECTIONAL,
                                      .direction = {ring * cosf(angle), ring * sinf(angle), z},
                                      vector3_all(4 * PI / COUNT),
                                      INFINITY,
                                      -2,
                                      -1};
    }
    return lights;
}

static void an_even_environment_lights_as_lights_from_all_sides_do(void **state) {
    (void)state;
    Shot shot = shot_new(5, 3);
    Lights sky = even_sky(), none = {0};
    for (Brdf brdf = 0; brdf < BRDF_COUNT; brdf++) {
        float expected[15], *next = expected;
        EACH_PIXEL(shot.gbuffer.window) {
            put(shot.gbuffer.roughness.channel, x, y, 0.7f + 0.15f * (float)x);
            *next++ = 3 * red_by_definition(&shot.gbuffer, brdf, &sky, x, y);
        }
        simd_set = simd_supported(brdf % SIMD_SET_COUNT) ? brdf % SIMD_SET_COUNT : SIMD_BASELINE;
        Environment map = environment_new(shape_of_width(LAYOUT_LATLONG, 1));
        map.texels[0] = (Texel){1, 1, 1, 1};
        ImageLight *light = image_light_new(map, brdf, 3);
        light->axes = shot.gbuffer.view.axes;
        image_light_prepare(light, shot.gbuffer.roughness.channel, 1);
        light_gbuffer(&(Lighting){METHOD_CLUSTERED, brdf, &none, light}, &shot.gbuffer, NULL);
        next = expected;
        EACH_PIXEL(shot.gbuffer.window)
        assert_near(get(shot.gbuffer.color[0], x, y) / *next++, 1, 0.02);
        image_light_free(light);
    }
    lights_free(&sky);
    frame_free(shot.frame);
}

RUN_UNIT_TESTS(cmocka_unit_test(methods_match_the_formulas_at_any_size),
               cmocka_unit_test(methods_match_the_formulas_for_every_model),
               cmocka_unit_test(clusters_cull_the_most),
               cmocka_unit_test(an_even_environment_lights_as_lights_from_all_sides_do))
