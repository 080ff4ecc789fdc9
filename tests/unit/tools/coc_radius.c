// From stored depth to the radius, on every instruction set and on awkward sizes.
#include <float.h>

#include "coc/radius.h"
#include "kernels/convert.h"
#include "optics/lens.h"
#include "unit/unit.h"

static Frame *frame;
static Channel *depth, *alpha, *radius;

static void make_frame(Box window) {
    frame_free(frame);
    frame = frame_new("test");
    Part *part = frame_add_part(frame, window, window);
    depth = part_add_channel(part, "Z", PIXEL_FLOAT);
    alpha = part_add_channel(part, "A", PIXEL_FLOAT);
    radius = part_add_channel(part, "coc", PIXEL_FLOAT);
}

static float *pixel(const Channel *channel, int x, int y) {
    return (float *)channel_row(channel, y) + (x - channel->window.x);
}

// Sets x and y.
#define FOR_EACH_PIXEL                                                                                       \
    for (int y = depth->window.y; y < depth->window.y + depth->window.height; y++)                           \
        for (int x = depth->window.x; x < depth->window.x + depth->window.width; x++)

static const Lens lens = {50, 2, 36, 2, 1};
static const RadiusCurve curve = {
    .gain = 100.f / 3, .inverse_focus = 0.5f, .least = -FLT_MAX, .greatest = FLT_MAX};

static void thin_lens(void **state) {
    (void)state;
    assert_near(lens_blur_radius(&lens, 1920, INFINITY), 16.667, 1e-3);
    assert_near(lens_blur_radius(&lens, 960, 1), -8.333, 1e-3);
    // On a sensor of one pixel a millimetre, the textbook's circle is 1.316 mm across on both sides.
    Lens textbook = {50, 2, 36, 1, 1, true};
    assert_near(2 * lens_blur_radius(&textbook, 36, 0.5), -1.316, 1e-3);
    assert_near(2 * lens_blur_radius(&textbook, 36, INFINITY), 1.316, 1e-3);
}

static double encode(DepthType type, double planar, int x, int y) {
    switch (type) {
    case DEPTH_DISTANCE:
        return planar * sqrt(1 + pow((x - 3) * 0.001, 2) + pow((y + 40) * 0.01, 2));
    case DEPTH_INVERSE:
        return 1 / planar;
    case DEPTH_NDC:
        return (2 - 1 / planar) / (2 - 0.05);
    case DEPTH_REMAPPED:
        return (planar - 0.5) / 19.5;
    default:
        return planar;
    }
}

static void every_depth_type_gives_the_same_radius(void **state) {
    (void)state;
    const Box windows[] = {{0, 0, 1, 1}, {-9, -2, 37, 5}, {5, 7, SPAN + 3, 2}};
    FOR_EACH_SIMD_SET for (int size = 0; size < COUNT_OF(windows);
                           size++) for (DepthType type = 0; type < DEPTH_UNKNOWN; type++) {
        make_frame(windows[size]);
        DepthSource source = {depth, .encoding = {type, {3, -40}, {0.001f, 0.01f}, {0.5f, 20}}};
        uint32_t seed = 1;
        FOR_EACH_PIXEL {
            *pixel(alpha, x, y) = 0.6f + 15 * random_unit(&seed);
            *pixel(depth, x, y) = (float)encode(type, *pixel(alpha, x, y), x, y);
        }
        radius_fill(&source, &curve, radius);
        Plane planar = channel_to_plane(depth, depth->window, 0);
        for (int row = 0; row < planar.height; row++)
            SIMD(depth_to_planar)
        (&source.encoding, depth->window.x, depth->window.y + row, planar.width, 0, plane_row(&planar, row));
        FOR_EACH_PIXEL {
            assert_near(*pixel(radius, x, y), lens_blur_radius(&lens, 1920, *pixel(alpha, x, y)), 1e-4);
            assert_near(plane_row(&planar, y - depth->window.y)[x - depth->window.x], *pixel(alpha, x, y),
                        1e-3);
        }
        plane_free(&planar);
    }
}

static void every_sky_is_infinitely_far(void **state) {
    (void)state;
    const float skies[] = {0, -0.f, 1e10f, 1e30f, INFINITY, -INFINITY, NAN};
    make_frame((Box){0, 0, COUNT_OF(skies), 1});
    channel_write_row(depth, 0, 0, COUNT_OF(skies), skies);
    FOR_EACH_SIMD_SET for (DepthType type = DEPTH_PLANAR; type <= DEPTH_INVERSE; type++) {
        radius_fill(&(DepthSource){depth, .encoding = {type}}, &curve, radius);
        FOR_EACH_PIXEL assert_near(*pixel(radius, x, y), curve.gain / 2, 0);
        assert_int_equal(depth_range(depth).surface_count, 0);
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(thin_lens), cmocka_unit_test(every_depth_type_gives_the_same_radius),
               cmocka_unit_test(every_sky_is_infinitely_far))
