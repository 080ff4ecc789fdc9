#include "exrdiff/metrics/bias.h"
#include "kernels/convert.h"
#include "unit.h"

enum { WIDTH = 158, HEIGHT = 90, LEFT = -10, TOP = 5 };

typedef struct {
    int samples;    // 0 for the exact picture
    bool is_spread; // by a 3x3 pixel filter
    float gain;
    Box halved;
} Render;

// Stripes over a ramp. A sample is dark, lit or, once in 2000, a firefly; the mean is 1.
static float pixel(Render render, int x, int y, uint32_t *seed) {
    float sum = 0;
    for (int sample = 0; sample < render.samples; sample++) {
        float chance = random_unit(seed);
        sum += chance < 0.0005f ? 200 : chance < 0.6005f ? 1.5f : 0;
    }
    return (render.samples ? sum / (float)render.samples : 1) * (x / 5 % 2 ? 1 : 0.3f) *
           (0.1f + (float)y / 30);
}

static Channel *add_render(Part *part, const char *name, Render render, uint32_t *seed) {
    static float pixels[HEIGHT + 2][WIDTH + 2];
    for (int at = 0; at < (HEIGHT + 2) * (WIDTH + 2); at++)
        pixels[at / (WIDTH + 2)][at % (WIDTH + 2)] = pixel(render, at % (WIDTH + 2), at / (WIDTH + 2), seed);
    Channel *channel = part_add_channel(part, name, PIXEL_FLOAT);
    for (int y = 0; y < HEIGHT; y++) {
        float row[WIDTH] = {0};
        for (int x = 0; x < WIDTH; x++) {
            for (int tap = 0; tap < 9 && render.is_spread; tap++)
                row[x] += pixels[y + tap / 3][x + tap % 3] * (tap / 3 == 1 ? .5f : .25f) *
                          (tap % 3 == 1 ? .5f : .25f);
            row[x] = (render.is_spread ? row[x] : pixels[y + 1][x + 1]) * (render.gain ? render.gain : 1) *
                     (box_contains(render.halved, (Box){LEFT + x, TOP + y, 1, 1}) ? 0.5f : 1);
        }
        channel_write_row(channel, LEFT, TOP + y, WIDTH, row);
    }
    return channel;
}

static Bias compare(Render test, Render reference, uint32_t seed) {
    Box window = {LEFT, TOP, WIDTH, HEIGHT};
    Frame *frame = frame_new("test");
    Part *part = frame_add_part(frame, window, window);
    ChannelPair pair = {add_render(part, "test", test, &seed), NULL, KIND_LIGHT, {{"Y"}, {"Y"}}};
    pair.reference = add_render(part, "reference", reference, &seed);
    Bias bias = bias_find(&pair, 1);
    frame_free(frame);
    return bias;
}

static void new_seeds_pass(void **state) {
    (void)state;
    static const int counts[][2] = {{16, 16}, {1, 1}, {16, 0}, {0, 16}, {16, 32}};
    for (uint32_t seed = 0; seed < 100; seed++) {
        const int *samples = counts[seed % 5];
        assert_near(compare((Render){samples[0], seed % 2}, (Render){samples[1], seed % 2}, seed).score, 0.5,
                    0.5);
    }
}

static void five_percent_fails_and_half_a_percent_passes(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < 10; seed++) {
        assert_true(compare((Render){16, .gain = 0.95f}, (Render){16}, seed).score > BIAS_OF_NOISE);
        assert_true(compare((Render){16, .gain = 1.05f}, (Render){16}, seed).score > BIAS_OF_NOISE);
    }
    assert_true(compare((Render){.gain = 0.98f}, (Render){0}, 0).score > BIAS_OF_NOISE);
    assert_near(compare((Render){.gain = 0.995f}, (Render){0}, 0).score, 0, 0);
}

static void a_patch_is_located(void **state) {
    (void)state;
    for (int seed = 0; seed < 10; seed++) {
        int side = seed % 2 ? 18 : 12;
        Box patch = {LEFT + seed * 7, TOP + seed * 4, side, side};
        Bias bias = compare((Render){16, seed % 2, .halved = patch}, (Render){16, seed % 2}, (uint32_t)seed);
        assert_true(bias.score > BIAS_OF_NOISE);
        assert_true(box_contains(box_grow(patch, 10), bias.region) &&
                    box_contains(bias.region, box_grow(patch, -5)));
    }
}

static void instruction_sets_agree(void **state) {
    (void)state;
    Render darker = {16, .gain = 0.9f}, plain = {16};
    double score = compare(darker, plain, 1).score;
    FOR_EACH_SIMD_SET
    assert_near(compare(darker, plain, 1).score, score, 1e-3);
}

RUN_UNIT_TESTS(cmocka_unit_test(new_seeds_pass),
               cmocka_unit_test(five_percent_fails_and_half_a_percent_passes),
               cmocka_unit_test(a_patch_is_located), cmocka_unit_test(instruction_sets_agree))
