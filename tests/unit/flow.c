// Optical flow and outlines, on pictures whose motion is known.
#include "unit.h"

#include <string.h>

#include "motion/flow.h"

enum { WIDTH = 150, HEIGHT = 101 };

// Waves of many lengths. Left of `split` they have moved by `shift`.
static FlowPicture waves(const float shift[2], int split) {
    FlowPicture picture = {plane_filled(WIDTH, HEIGHT, 1, 0), {0, 0, WIDTH, HEIGHT}};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            uint8_t bytes[4];
            uint32_t seed = 1;
            for (int feature = 0; feature < 4; feature++) {
                float value = 128, moved = x < split;
                for (int octave = 0; octave < 5; octave++) {
                    float angle = 7 * random_unit(&seed), frequency = 0.8f / (float)(1 << octave);
                    value += 24 * sinf(frequency * (cosf(angle) * ((float)x - moved * shift[0]) +
                                                    sinf(angle) * ((float)y - moved * shift[1])) +
                                       angle);
                }
                bytes[feature] = (uint8_t)value;
            }
            memcpy(plane_row(&picture.words, y) + x, bytes, sizeof bytes);
        }
    SIMD(flow_prepare)(&picture);
    return picture;
}

static float motion_at(const Plane *field, int x, int y, int axis) {
    uint32_t word;
    memcpy(&word, plane_row(field, y) + x, sizeof word);
    return motion_of(word, axis);
}

static void check_flow(const float shift[2], int split, Plane *field, float tolerance) {
    FlowPicture from = waves(shift, 0), to = waves(shift, split);
    SIMD(flow_correct)(&from, &to, 0.5f, field);
    for (int y = 30; y < 70; y += 7)
        for (int axis = 0; axis < 2; axis++)
            assert_near(motion_at(field, 40, y, axis), shift[axis], tolerance);
    plane_free(&from.words);
    plane_free(&to.words);
}

static void finds_small_and_large_shifts(void **state) {
    (void)state;
    static const float shifts[][2] = {{0, 0}, {0.3f, -0.6f}, {-4.5f, 2.25f}, {13, -9.5f}};
    FOR_EACH_SIMD_SET for (int index = 0; index < COUNT_OF(shifts); index++) {
        Plane field = {0};
        check_flow(shifts[index], WIDTH, &field, 0.08f);
        plane_free(&field);
    }
}

static void changes_a_field_only_where_it_is_wrong(void **state) {
    (void)state;
    FOR_EACH_SIMD_SET {
        Plane field = plane_filled(WIDTH, HEIGHT, 1, 0);
        check_flow((float[]){2.5f, 1}, WIDTH / 2, &field, 0.2f);
        for (int y = 0; y < HEIGHT; y++)
            assert_near(motion_at(&field, 110, y, 0), 0, 0);
        plane_free(&field);
    }
}

static void an_outline_moves_with_its_nearer_side(void **state) {
    (void)state;
    FOR_EACH_SIMD_SET {
        Plane nearness = plane_filled(40, 3, 1, 0), field = plane_filled(40, 3, 1, 0);
        for (int at = 0; at < 120; at++) {
            int x = at % 40;
            uint32_t word = (uint32_t)x * MOTION_STEPS;
            plane_row(&nearness, at / 40)[x] = x < 20 ? 1 + 0.05f * (float)x : 9; // a slope, and then a step
            memcpy(plane_row(&field, at / 40) + x, &word, sizeof word);
        }
        plane_extend_edges(&nearness);
        SIMD(motion_follow_outlines)(&nearness, &field);
        for (int x = 1; x < 40; x++)
            assert_near(motion_at(&field, x, 1, 0), x == 19 ? 20 : x, 0);
        plane_free(&nearness);
        plane_free(&field);
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(finds_small_and_large_shifts),
               cmocka_unit_test(changes_a_field_only_where_it_is_wrong),
               cmocka_unit_test(an_outline_moves_with_its_nearer_side))
