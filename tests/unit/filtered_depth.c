// Depth under every kind of pixel filter comes out on the surfaces that made it.
#include "optics/filtered_depth.h"

#include "base/memory.h"
#include "unit/unit.h"

enum { SIZE = 48, SAMPLES = 4 }; // along a pixel's side

typedef enum { POINT, BOX, GAUSSIAN, WIDE_GAUSSIAN, LANCZOS, FILTER_COUNT } Filter;
typedef float Scene(float x, float y); // 0 is the sky

static Frame *frame;
static Channel *depth, *alpha;

static float weight(Filter filter, float offset) {
    float angle = PI * offset;
    if (filter == LANCZOS)
        return fabsf(offset) < 2 ? sinf(angle) / angle * sinf(angle / 2) / (angle / 2) : 0;
    if (filter == BOX)
        return fabsf(offset) < 0.5f;
    float sigma = filter == GAUSSIAN ? 0.5f : 0.8f;
    return fabsf(offset) < 3 * sigma ? expf(-offset * offset / (2 * sigma * sigma)) : 0;
}

static float filtered(Scene *scene, Filter filter, int x, int y, bool coverage) {
    float sum = 0, weights = 0;
    if (filter == POINT)
        return coverage ? scene((float)x, (float)y) != 0 : scene((float)x, (float)y);
    float offsets[5 * SAMPLES], line[5 * SAMPLES];
    for (int index = 0; index < COUNT_OF(line); index++)
        line[index] = weight(filter, offsets[index] = ((float)index + 0.5f) / SAMPLES - 2.5f);
    for (int down = 0; down < COUNT_OF(line); down++)
        for (int across = 0; across < COUNT_OF(line); across++) {
            float share = line[down] * line[across];
            float value = share != 0 ? scene((float)x + offsets[across], (float)y + offsets[down]) : 0;
            sum += share * (coverage ? value != 0 : value);
            weights += share;
        }
    return sum / weights;
}

static float *pixel(const Channel *channel, int x, int y) {
    return (float *)channel_row(channel, y) + (x - channel->window.x);
}

#define FOR_EACH_PIXEL                                                                                       \
    for (int y = -SIZE / 2; y < SIZE / 2; y++)                                                               \
        for (int x = -SIZE / 2; x < SIZE / 2; x++)

// An alpha filter of FILTER_COUNT stands for an opaque sky.
static void render(Scene *scene, Filter depth_filter, Filter alpha_filter) {
    Box window = {-SIZE / 2, -SIZE / 2, SIZE, SIZE};
    frame_free(frame);
    frame = frame_new("test");
    Part *part = frame_add_part(frame, window, window);
    depth = part_add_channel(part, "Z", PIXEL_FLOAT);
    alpha = part_add_channel(part, "A", PIXEL_FLOAT);
    FOR_EACH_PIXEL {
        *pixel(depth, x, y) = filtered(scene, depth_filter, x, y, false);
        *pixel(alpha, x, y) = alpha_filter == FILTER_COUNT ? 1 : filtered(scene, alpha_filter, x, y, true);
    }
}

// Each pixel must be near one of two depths, where 0 is the sky. Those that the first covers most must be
// its.
static void assert_surfaces(Scene *scene, float first, float second, float tolerance, bool first_is_found) {
    StoredDepth stored = depth_examine(depth, alpha, depth->window, false);
    assert_int_not_equal(stored.filter, DEPTH_POINT_SAMPLED);
    FOR_EACH_SIMD_SET {
        Channel result = depth_unfiltered(&stored);
        FOR_EACH_PIXEL {
            float found = *pixel(&result, x, y);
            bool is_first = fabsf(found / first - 1) < tolerance;
            bool is_second = fabsf(found - second) <= tolerance * second;
            bool inside = first_is_found;
            for (int corner = 0; corner < 4; corner++)
                inside &= scene((float)x + (corner & 1 ? 0.3f : -0.3f),
                                (float)y + (corner & 2 ? 0.3f : -0.3f)) == first;
            if (!is_first && (inside || !is_second))
                fail_msg("%d,%d: %g became %g", x, y, *pixel(depth, x, y), found);
        }
        memory_free(result.storage);
    }
}

static float disc(float x, float y) {
    return hypotf(x, y) < 13.3f ? 4 : 0;
}

static float disc_behind_the_camera(float x, float y) {
    return -disc(x, y);
}

static float disc_before_a_wall(float x, float y) {
    return disc(x, y) != 0 ? 4 : 90;
}

static float wire(float x, float y) {
    return fabsf(y - 0.3f * x - 0.4f) < 0.35f ? 4 : 0;
}

static void point_samples_are_left_alone(void **state) {
    (void)state;
    Scene *const scenes[] = {disc, disc_before_a_wall, wire};
    for (int index = 0; index < COUNT_OF(scenes); index++)
        for (Filter alpha_filter = POINT; alpha_filter <= FILTER_COUNT; alpha_filter++) {
            render(scenes[index], POINT, alpha_filter);
            assert_int_equal(depth_examine(depth, alpha, depth->window, false).filter, DEPTH_POINT_SAMPLED);
        }
}

static void silhouettes_keep_their_depth_under_any_two_filters(void **state) {
    (void)state;
    for (Filter filter = BOX; filter < FILTER_COUNT; filter++)
        for (Filter alpha_filter = BOX; alpha_filter <= FILTER_COUNT; alpha_filter++) {
            render(disc, filter, alpha_filter);
            assert_surfaces(disc, 4, 0, 0.06f, true);
        }
    render(disc_behind_the_camera, GAUSSIAN, FILTER_COUNT);
    assert_surfaces(disc_behind_the_camera, -4, 0, 0.06f, true);
}

static void alpha_beyond_the_depth_is_no_sky(void **state) {
    (void)state;
    render(disc, BOX, WIDE_GAUSSIAN);
    StoredDepth stored = depth_examine(depth, alpha, depth->window, false);
    Channel result = depth_unfiltered(&stored);
    FOR_EACH_PIXEL assert_near(*pixel(&result, x, y), *pixel(alpha, x, y) > 0.002f ? 4 : 0, 0.1);
    memory_free(result.storage);
}

static void no_depth_lies_between_two_surfaces(void **state) {
    (void)state;
    for (Filter filter = BOX; filter < FILTER_COUNT; filter++) {
        render(disc_before_a_wall, filter, FILTER_COUNT);
        assert_surfaces(disc_before_a_wall, 4, 90, 0.06f, true);
    }
}

static void a_wire_is_never_too_near(void **state) {
    (void)state;
    for (Filter filter = BOX; filter < FILTER_COUNT; filter++)
        for (Filter alpha_filter = BOX; alpha_filter <= FILTER_COUNT; alpha_filter++) {
            render(wire, filter, alpha_filter);
            assert_surfaces(wire, 4, 0, 0.3f, false);
        }
}

RUN_UNIT_TESTS(cmocka_unit_test(point_samples_are_left_alone),
               cmocka_unit_test(silhouettes_keep_their_depth_under_any_two_filters),
               cmocka_unit_test(alpha_beyond_the_depth_is_no_sky),
               cmocka_unit_test(no_depth_lies_between_two_surfaces),
               cmocka_unit_test(a_wire_is_never_too_near))
