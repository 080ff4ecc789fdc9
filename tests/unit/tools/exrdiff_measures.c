#include "unit.h"

#include <string.h>

#include "base/memory.h"
#include "exrdiff/metrics/flip.h"
#include "exrdiff/metrics/ssim.h"
#include "exrdiff/metrics/tally.h"

typedef struct {
    Frame *frames[2];
    ChannelPair pairs[3];
    float *pixels[2][3]; // the test's, then the reference's; rows are `width` apart
    int width, height;
} Sample;

// Three channels of zeros on each side, away from the origin.
static Sample sample_new(int width, int height, ChannelKind kind) {
    Sample sample = {.width = width, .height = height};
    Box window = {-3, 5, width, height};
    for (int side = 0; side < 2; side++) {
        sample.frames[side] = frame_new("sample");
        Part *part = frame_add_part(sample.frames[side], window, window);
        for (int index = 0; index < 3; index++) {
            Channel *channel =
                part_declare_channel(part, (const char *[]){"R", "G", "B"}[index], PIXEL_FLOAT);
            channel->storage = channel->pixels = memory_zeroed(sizeof(float) * width * height);
            channel->row_bytes = sizeof(float) * width;
            sample.pixels[side][index] = channel->storage;
            *(side ? &sample.pairs[index].reference : &sample.pairs[index].test) = channel;
            sample.pairs[index].kind = kind;
        }
    }
    return sample;
}

static Sample sample_flat(ChannelKind kind, const float test[3], const float reference[3]) {
    Sample sample = sample_new(9, 7, kind);
    for (int index = 0; index < 3; index++) {
        for (int at = 0; at < 9 * 7; at++) {
            sample.pixels[0][index][at] = test[index];
            sample.pixels[1][index][at] = reference[index];
        }
    }
    return sample;
}

static Sample sample_noisy(int width, int height, ChannelKind kind) {
    Sample sample = sample_new(width, height, kind);
    uint32_t seed = 7;
    for (int index = 0; index < 3; index++) {
        for (int at = 0; at < width * height; at++) {
            sample.pixels[1][index][at] = 0.1f + 0.7f * random_unit(&seed);
            sample.pixels[0][index][at] = sample.pixels[1][index][at] + 0.3f * random_unit(&seed) - 0.1f;
        }
    }
    return sample;
}

static void sample_free(Sample *sample) {
    frame_free(sample->frames[0]);
    frame_free(sample->frames[1]);
}

static Tally tally_of(const Sample *sample, float tolerance) {
    TallyTask task = {sample->pairs, NULL, tolerance};
    tally_channels((TallyTask *[]){&task}, 1, NULL);
    return task.tally;
}

static double flip_of(const Sample *sample) {
    return flip_mean((Group){sample->pairs, 3}, NULL);
}

static double shown(double light) {
    return 1.055 * pow(light / (1 + light), 1 / 2.4) - 0.055;
}

static const int sizes[][2] = {{1, 1}, {17, 3}, {2, 70}, {131, 67}};

static void sums_match_plain_loops(void **state) {
    (void)state;
    for (int size = 0; size < COUNT_OF(sizes); size++) {
        Sample sample = sample_noisy(sizes[size][0], sizes[size][1], KIND_LIGHT);
        Tally wanted = {0};
        for (int at = 0; at < sample.width * sample.height; at++) {
            float test = sample.pixels[0][0][at] += 0.1f, reference = sample.pixels[1][0][at];
            double error = fabsf(test - reference);
            tally_add(&wanted,
                      &(Tally){error, error, error * error, error * error / (reference * reference + 0.01),
                               pow(shown(test) - shown(reference), 2), .outliers = error > 0.125});
        }
        FOR_EACH_SIMD_SET {
            Tally got = tally_of(&sample, 0.125f);
            assert_near(got.largest, wanted.largest, 0);
            assert_near(got.absolute / wanted.absolute, 1, 1e-5);
            assert_near(got.squared / wanted.squared, 1, 1e-5);
            assert_near(got.relative / wanted.relative, 1, 1e-5);
            assert_near(got.curved / wanted.curved, 1, 1e-4);
            assert_int_equal(got.outliers, wanted.outliers);
            assert_int_equal(got.differing, sample.width * sample.height);
        }
        sample_free(&sample);
    }
}

static void special_values_are_told_apart(void **state) {
    (void)state;
    static const struct {
        float test, reference;
        size_t differing, non_finite;
    } cases[] = {
        {NAN, 1, 1, 1},          {1, NAN, 1, 1},    {INFINITY, -INFINITY, 1, 1}, {INFINITY, NAN, 1, 1},
        {INFINITY, 3e38f, 1, 1}, {1e-40f, 0, 1, 0}, {INFINITY, INFINITY, 0, 0},  {NAN, -NAN, 0, 0},
        {-0.0f, 0, 0, 0}};
    for (int index = 0; index < COUNT_OF(cases); index++) {
        Sample sample = sample_new(19, 2, KIND_DATA);
        sample.pixels[0][0][37] = cases[index].test;
        sample.pixels[1][0][37] = cases[index].reference;
        FOR_EACH_SIMD_SET {
            Tally tally = tally_of(&sample, 0);
            assert_int_equal(tally.differing, cases[index].differing);
            assert_int_equal(tally.non_finite, cases[index].non_finite);
            assert_int_equal(tally.outliers, cases[index].differing - cases[index].non_finite);
        }
        sample_free(&sample);
    }
}

static void ids_beyond_a_float_are_told_apart(void **state) {
    (void)state;
    Sample sample = sample_new(1, 1, KIND_LABEL);
    for (int side = 0; side < 2; side++) {
        sample.frames[side]->parts[0]->channels[0]->type = PIXEL_UINT;
        memcpy(sample.pixels[side][0], &(uint32_t){UINT32_MAX - side}, sizeof(uint32_t));
    }
    assert_near(tally_of(&sample, 0).largest, 1, 0);
    sample_free(&sample);
}

// Equation 13 of the paper, with nothing rearranged.
static double textbook_ssim(const Sample *sample, int x, int y) {
    double weights = 0, a = 0, b = 0, squares = 0, product = 0;
    for (int down = -5; down <= 5; down++) {
        for (int across = -5; across <= 5; across++) {
            int at = clamp_int(y + down, 0, sample->height - 1) * sample->width +
                     clamp_int(x + across, 0, sample->width - 1);
            double weight = exp(-(across * across + down * down) / 4.5);
            double test = sample->pixels[0][0][at], reference = sample->pixels[1][0][at];
            weights += weight;
            a += weight * test;
            b += weight * reference;
            squares += weight * (test * test + reference * reference);
            product += weight * test * reference;
        }
    }
    a /= weights;
    b /= weights;
    return (2 * a * b + 1e-4) * (2 * (product / weights - a * b) + 9e-4) /
           ((a * a + b * b + 1e-4) * (squares / weights - a * a - b * b + 9e-4));
}

static void ssim_matches_its_definition(void **state) {
    (void)state;
    for (int size = 0; size < COUNT_OF(sizes); size++) {
        Sample sample = sample_noisy(sizes[size][0], sizes[size][1], KIND_ENCODED);
        double sum = 0;
        for (int at = 0; at < sample.width * sample.height; at++)
            sum += textbook_ssim(&sample, at % sample.width, at / sample.width);
        FOR_EACH_SIMD_SET
        assert_near(ssim_mean(sample.pairs), sum / (sample.width * sample.height), 1e-4);
        sample_free(&sample);
    }
}

static void ssim_sees_a_negated_pass(void **state) {
    (void)state;
    Sample sample = sample_noisy(40, 40, KIND_DATA);
    for (int at = 0; at < 40 * 40; at++)
        sample.pixels[0][0][at] = -sample.pixels[1][0][at];
    assert_near(ssim_mean(sample.pairs), 0, 0.01);
    sample_free(&sample);
}

static void assert_flat_flip(ChannelKind kind, const float test[3], const float reference[3], double wanted) {
    Sample sample = sample_flat(kind, test, reference);
    FOR_EACH_SIMD_SET
    assert_near(flip_of(&sample), wanted, 1e-3);
    sample_free(&sample);
}

// Flat pictures have no features, so the error follows from the distance in L*, over that of green and blue.
static void flip_of_flat_colors(void **state) {
    (void)state;
    const float black[3] = {0}, white[3] = {1, 1, 1}, grey[3] = {0.2f, 0.2f, 0.2f};
    const double farthest = 41.276;
    assert_flat_flip(KIND_ENCODED, (float[]){0, 1, 0}, (float[]){0, 0, 1}, 1);
    assert_flat_flip(KIND_ENCODED, white, black, 0.95 + 0.05 * (pow(100, 0.7) / farthest - 0.4) / 0.6);
    assert_flat_flip(KIND_ENCODED, grey, black, 0.95 / 0.4 * pow(21.247, 0.7) / farthest);
    assert_flat_flip(KIND_DATA, (float[]){-0.7f, -0.7f, -0.7f}, (float[]){-0.5f, -0.5f, -0.5f},
                     0.95 / 0.4 * pow(21.247, 0.7) / farthest);
    // Light is exposed to show the reference, or else the test, at 0.85, which is L* 93.88.
    for (int exponent = -25; exponent <= 35; exponent += 20) {
        float level = powf(10, (float)exponent), light[3] = {level, level, level};
        double wanted = 0.95 + 0.05 * (pow(93.88, 0.7) / farthest - 0.4) / 0.6;
        assert_flat_flip(KIND_LIGHT, black, light, wanted + (exponent > 30) * 0.0022);
        assert_flat_flip(KIND_LIGHT, light, black, wanted + (exponent > 30) * 0.0022);
    }
}

static void exposures_run_from_the_median_to_the_brightest(void **state) {
    (void)state;
    for (int lit = 3; lit <= 100; lit += 97) { // a mostly black frame, then a full one
        Sample sample = sample_new(10, 10, KIND_LIGHT);
        for (int at = 0; at < lit; at++)
            sample.pixels[1][0][at] = at ? 0.3f : 7;
        sample.pixels[1][0][99] = INFINITY;
        Exposures exposures = flip_exposures((Group){sample.pairs, 1});
        assert_int_equal(exposures.count, 5);
        assert_near(exposures.gains[0] * 0.3, 2.119, 0.02);
        assert_near(exposures.gains[4] * 7, 2.119, 0.002);
        sample_free(&sample);
    }
}

// Turning the picture moves every seam between tiles, and FLIP has no favourite direction.
static void flip_has_no_seams(void **state) {
    (void)state;
    for (int size = 0; size < COUNT_OF(sizes); size++) {
        int width = sizes[size][0], height = sizes[size][1];
        Sample sample = sample_noisy(width, height, KIND_LIGHT),
               turned = sample_new(height, width, KIND_LIGHT);
        for (int plane = 0; plane < 6; plane++)
            for (int at = 0; at < width * height; at++)
                turned.pixels[plane / 3][plane % 3][at % width * height + at / width] =
                    sample.pixels[plane / 3][plane % 3][at];
        Plane wanted = plane_filled(height, width, 0, 0);
        double mean = flip_mean((Group){turned.pairs, 3}, &wanted);
        assert_true(mean > 0.02);
        FOR_EACH_SIMD_SET {
            Plane heat = plane_filled(width, height, 0, 0);
            assert_near(flip_mean((Group){sample.pairs, 3}, &heat), mean, 1e-4);
            for (int at = 0; at < width * height; at++)
                assert_near(plane_row(&heat, at / width)[at % width],
                            plane_row(&wanted, at % width)[at / width], 2e-3);
            plane_free(&heat);
        }
        plane_free(&wanted);
        sample_free(&sample);
        sample_free(&turned);
    }
}

static void flip_survives_extreme_values(void **state) {
    (void)state;
    static const float values[] = {NAN, INFINITY, -INFINITY, 3e38f, -3e38f, 1e-37f};
    for (ChannelKind kind = KIND_LIGHT; kind <= KIND_DATA; kind++) {
        Sample sample = sample_noisy(20, 20, kind);
        for (int at = 0; at < 36; at++) {
            sample.pixels[0][at % 3][at * 11] = values[at % 6];
            sample.pixels[1][at % 3][at * 11] = values[at / 6];
        }
        FOR_EACH_SIMD_SET
        assert_near(flip_of(&sample), 0.51, 0.49);
        sample_free(&sample);
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(sums_match_plain_loops), cmocka_unit_test(special_values_are_told_apart),
               cmocka_unit_test(ids_beyond_a_float_are_told_apart),
               cmocka_unit_test(ssim_matches_its_definition), cmocka_unit_test(ssim_sees_a_negated_pass),
               cmocka_unit_test(flip_of_flat_colors),
               cmocka_unit_test(exposures_run_from_the_median_to_the_brightest),
               cmocka_unit_test(flip_has_no_seams), cmocka_unit_test(flip_survives_extreme_values))
