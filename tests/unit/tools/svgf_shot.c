// Whole shots of a checkered wall, whose true picture is known, through every preset and instruction set.
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "job/frame_file.h"
#include "kernels/convert.h"
#include "svgf/shot.h"

enum { FRAMES = 9, JUDGED = 5 };

typedef struct {
    int width, height;
    float speed[2];      // of the wall, in pixels a frame
    float vectors[2];    // what the motion is multiplied by as it is written
    float noise;         // 1 is as much as the light itself
    float shadow_speed;  // if not 0, a shadow's edge crosses the wall
    float spot, firefly; // light added to the middle pixel of every frame, and of the judged one
    float gain;          // on the light, unless it is 0
    bool plain, same_seed, no_backward, no_forward;
} Wall;

static const Wall moving_wall = {67, 45, {1.3f, -0.7f}, {1, 1}, .noise = 1};

static float albedo_at(const Wall *wall, int frame, float x, float y) {
    x -= wall->speed[0] * (float)frame;
    y -= wall->speed[1] * (float)frame;
    int squares = (int)floorf((x + 0.3f * y) / 9) + (int)floorf((y - 0.2f * x) / 7);
    return wall->plain || squares & 1 ? 0.8f : 0.2f;
}

static float light_at(const Wall *wall, int frame, float x) {
    return wall->shadow_speed != 0 && x < wall->shadow_speed * (float)frame ? 0.1f : 1;
}

// Through a tent filter.
static float true_color(const Wall *wall, int x, int y) {
    float sum = 0;
    for (int row = -3; row <= 3; row++)
        for (int column = -3; column <= 3; column++)
            sum += (float)((4 - abs(row)) * (4 - abs(column))) *
                   albedo_at(wall, JUDGED, (float)x + (float)column / 4, (float)y + (float)row / 4);
    return sum / 256 * light_at(wall, JUDGED, (float)x);
}

static Frame *render(const Wall *wall, int number) {
    static const char *const names[] = {"R",   "G",   "B", "albedo.R", "albedo.G", "albedo.B",  "N.X",
                                        "N.Y", "N.Z", "Z", "motion.X", "motion.Y", "forward.X", "forward.Y"};
    Box window = {0, 0, wall->width, wall->height};
    Frame *frame = frame_new("wall");
    Part *part = frame_add_part(frame, window, window);
    Channel *channels[COUNT_OF(names)];
    for (int index = 0; index < COUNT_OF(names); index++)
        channels[index] = part_add_channel(part, names[index], PIXEL_FLOAT);
    uint32_t seed = wall->same_seed ? 1 : (uint32_t)(number + 1) * 2654435761U;
    float dx = wall->speed[0] * wall->vectors[0], dy = wall->speed[1] * wall->vectors[1];
    for (int y = 0; y < wall->height; y++)
        for (int x = 0; x < wall->width; x++) {
            float albedo = albedo_at(wall, number, (float)x, (float)y);
            float color = albedo * light_at(wall, number, (float)x) *
                          mix_float(1, -logf(1 - random_unit(&seed)), wall->noise);
            if (x == wall->width / 2 && y == wall->height / 2)
                color += wall->spot + (number == JUDGED ? wall->firefly : 0);
            color *= wall->gain != 0 ? wall->gain : 1;
            float values[] = {color, color, color, albedo, albedo, albedo, 0, 0, 1, 5, -dx, -dy, dx, dy};
            for (int index = 0; index < COUNT_OF(names); index++)
                ((float *)channel_row(channels[index], y))[x] = values[index];
        }
    for (int index = 10; index < COUNT_OF(names); index++)
        if (index < 12 ? wall->no_backward : wall->no_forward)
            part_remove_channel(part, channels[index]);
    return frame;
}

static Settings preset(Preset which) {
    return (Settings){which,
                      {which == PRESET_PAPER ? 1 : 3, which == PRESET_BEST ? 3 : 0},
                      5,
                      1,
                      .antialias = true,
                      .depth_type = -1,
                      .vectors = {{1, 1}, 1},
                      .paper = {0.2f, 0.2f, 0.2f, 1, 128, 4, 4, 3, 1, 0.1f, 0.9f, 0.05f}};
}

// The judged frame's green.
static Plane denoised(const Wall *wall, Settings settings) {
    Frame *frames[FRAMES];
    Inputs inputs[FRAMES] = {0};
    Shot *shot = shot_new(&settings);
    int ahead = settings.reach[FORWARD];
    for (int number = 0; number <= JUDGED + ahead; number++) {
        frames[number] = render(wall, number);
        inputs[number] = inputs_find(frames[number], &(RoleChoices){0}, &settings);
        shot_add(shot, &inputs[number], 1);
        if (number >= ahead)
            shot_advance(shot, &inputs[number - ahead], number - ahead == JUDGED);
    }
    Plane green = channel_to_plane(inputs[JUDGED].color.channels[1], inputs[JUDGED].window, 0);
    for (int number = 0; number <= JUDGED + ahead; number++)
        frame_free(frames[number]);
    shot_free(shot);
    return green;
}

typedef struct {
    double error, energy, greatest; // root mean square; over the true picture's
} Score;

static Score score(const Wall *wall, Settings settings) {
    Plane green = denoised(wall, settings);
    double squares = 0, sum = 0, true_sum = 0, greatest = 0;
    for (int y = 0; y < wall->height; y++)
        for (int x = 0; x < wall->width; x++) {
            double value = plane_row(&green, y)[x] / (wall->gain != 0 ? wall->gain : 1),
                   truth = true_color(wall, x, y);
            squares += (value - truth) * (value - truth);
            sum += value;
            true_sum += truth;
            greatest = fmax(greatest, value);
        }
    plane_free(&green);
    return (Score){sqrt(squares / wall->width / wall->height), sum / true_sum, greatest};
}

#define assert_below(value, limit) assert_near(value, 0, limit)

static void a_flat_wall_stays_flat_at_any_size(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {1, 19}, {19, 1}, {2, 3}, {16, 4}, {33, 17}};
    FOR_EACH_SIMD_SET for (int size = 0; size < COUNT_OF(sizes); size++) {
        Wall wall = {sizes[size][0], sizes[size][1], {0.6f, 2.2f}, {1, 1}, .plain = true};
        for (Preset which = PRESET_BEST; which <= PRESET_PAPER; which++) {
            Settings settings = preset(which);
            settings.samples = 1;
            assert_below(score(&wall, settings).error, 1e-6);
        }
    }
}

// The input's error is 0.58.
static void every_preset_removes_noise_alike_on_every_set(void **state) {
    (void)state;
    static const double limits[] = {[PRESET_BEST] = 0.045, [PRESET_FAST] = 0.06, [PRESET_PAPER] = 0.07};
    for (Preset which = PRESET_BEST; which <= PRESET_PAPER; which++) {
        double first = 0;
        FOR_EACH_SIMD_SET {
            Score result = score(&moving_wall, preset(which));
            assert_below(result.error, limits[which]);
            assert_near(result.energy, 1, which == PRESET_PAPER ? 0.08 : 0.02);
            first = first ? first : result.error;
            assert_near(result.error, first, 0.001);
        }
    }
}

static void motion_antialiases(void **state) {
    (void)state;
    Wall wall = moving_wall;
    wall.noise = 0.3f;
    Wall clean = wall;
    clean.noise = 0;
    Settings jagged = preset(PRESET_BEST); // leaves the frame as it was sampled
    jagged.reach[BACKWARD] = jagged.reach[FORWARD] = jagged.passes = 0;
    assert_below(score(&wall, preset(PRESET_BEST)).error, 0.3 * score(&clean, jagged).error);
}

static void either_direction_of_vectors_is_enough(void **state) {
    (void)state;
    double both = score(&moving_wall, preset(PRESET_BEST)).error;
    FOR_EACH_SIMD_SET for (int side = 0; side < 2; side++) {
        Wall wall = moving_wall;
        *(side ? &wall.no_forward : &wall.no_backward) = true;
        assert_near(score(&wall, preset(PRESET_BEST)).error, both, 0.001);
    }
}

static void wrong_conventions_are_put_right(void **state) {
    (void)state;
    static const float factors[][2] = {{-1, -1}, {1, -1}, {-1, 1}, {2, 2}, {1.0f / 67, -1.0f / 45}};
    double right = score(&moving_wall, preset(PRESET_BEST)).error;
    for (int index = 0; index < COUNT_OF(factors); index++) {
        Wall wall = moving_wall;
        wall.vectors[0] = factors[index][0];
        wall.vectors[1] = factors[index][1];
        assert_near(score(&wall, preset(PRESET_BEST)).error, right, 0.001);
    }
}

static void empty_vectors_are_replaced_by_matching(void **state) {
    (void)state;
    Wall wall = moving_wall;
    wall.vectors[0] = wall.vectors[1] = 0;
    Settings trusting = preset(PRESET_BEST);
    trusting.vectors.trust = true;
    double still = score(&wall, trusting).error;
    FOR_EACH_SIMD_SET assert_below(score(&wall, preset(PRESET_BEST)).error, 0.8 * still);
}

static void a_moving_shadow_does_not_lag(void **state) {
    (void)state;
    Wall wall = {67, 45, .noise = 0.2f, .shadow_speed = 6, .plain = true};
    assert_below(score(&wall, preset(PRESET_BEST)).error, 0.04);
    assert_below(score(&wall, preset(PRESET_FAST)).error, 0.04);
    assert_true(score(&wall, preset(PRESET_PAPER)).error > 0.15);
}

static void noise_that_repeats_is_still_removed(void **state) {
    (void)state;
    Wall wall = {67, 45, .noise = 1, .plain = true, .same_seed = true};
    for (Preset which = PRESET_BEST; which <= PRESET_PAPER; which++)
        assert_below(score(&wall, preset(which)).error, which == PRESET_PAPER ? 0.15 : 0.08);
}

static void a_firefly_goes_and_a_highlight_is_kept(void **state) {
    (void)state;
    Wall wall = {67, 45, .noise = 0.3f, .firefly = 1000, .plain = true};
    Score result = score(&wall, preset(PRESET_BEST));
    assert_below(result.greatest, 1.4);
    assert_near(result.energy, 1, 0.03);

    wall.firefly = 0;
    wall.spot = 1000;
    result = score(&wall, preset(PRESET_BEST));
    assert_true(result.greatest > 500);
    assert_near(result.energy, 1 + 1000 / (0.8 * 67 * 45), 0.03);
}

static void exposure_makes_no_difference(void **state) {
    (void)state;
    double usual = score(&moving_wall, preset(PRESET_BEST)).error;
    static const float gains[] = {1e-9f, 0.003f, 700, 1e12f};
    for (int index = 0; index < COUNT_OF(gains); index++) {
        Wall wall = moving_wall;
        wall.gain = gains[index];
        assert_near(score(&wall, preset(PRESET_BEST)).error, usual, 0.001);
    }
}

// scripts/training/example.py stored what PyTorch makes of these frames.
static void agrees_with_pytorch(void **state) {
    (void)state;
    enum { FIRST = 8, MIDDLE = 10, LAST = 11, SIDE = 64 };
    FOR_EACH_SIMD_SET for (Preset which = PRESET_BEST; which <= PRESET_FAST; which++) {
        Settings settings = preset(which);
        Shot *shot = shot_new(&settings);
        Frame *frames[LAST + 1];
        Inputs inputs[LAST + 1];
        int last = which == PRESET_BEST ? LAST : MIDDLE;
        for (int number = FIRST; number <= last; number++) {
            char *path = string_format("tests/svgf/noisy.%04d.exr", number);
            frames[number] = frame_load(path, &(Error){0});
            assert_non_null(frames[number]);
            inputs[number] = inputs_find(frames[number], &(RoleChoices){0}, &settings);
            shot_add(shot, &inputs[number], 1);
            memory_free(path);
        }
        for (int number = FIRST; number <= MIDDLE; number++)
            shot_advance(shot, &inputs[number], number == MIDDLE);

        FILE *file = fopen(which == PRESET_BEST ? "tests/svgf/best.half" : "tests/svgf/fast.half", "rb");
        assert_non_null(file);
        double squares = 0;
        for (int y = 0; y < SIDE; y++) {
            uint16_t halves[SIDE];
            float stored[SIDE], made[SIDE];
            assert_int_equal(fread(halves, sizeof halves, 1, file), 1);
            SIMD(floats_from_stored)(halves, PIXEL_HALF, stored, SIDE);
            channel_read_row(inputs[MIDDLE].color.channels[1], 0, y, SIDE, 0, made);
            for (int x = 0; x < SIDE; x++)
                squares += pow((made[x] - stored[x]) / (stored[x] + 0.01), 2);
        }
        assert_below(sqrt(squares) / SIDE, 0.002);
        fclose(file);
        for (int number = FIRST; number <= last; number++)
            frame_free(frames[number]);
        shot_free(shot);
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(agrees_with_pytorch), cmocka_unit_test(exposure_makes_no_difference),
               cmocka_unit_test(a_flat_wall_stays_flat_at_any_size),
               cmocka_unit_test(every_preset_removes_noise_alike_on_every_set),
               cmocka_unit_test(motion_antialiases), cmocka_unit_test(either_direction_of_vectors_is_enough),
               cmocka_unit_test(wrong_conventions_are_put_right),
               cmocka_unit_test(empty_vectors_are_replaced_by_matching),
               cmocka_unit_test(a_moving_shadow_does_not_lag),
               cmocka_unit_test(noise_that_repeats_is_still_removed),
               cmocka_unit_test(a_firefly_goes_and_a_highlight_is_kept))
