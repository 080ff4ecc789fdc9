#include "unit.h"

#include "base/memory.h"
#include "tonemap/develop.h"

static Development development_new(Operator operator_kind, DisplayKind display, const Primaries *space,
                                   AlphaMode alpha) {
    Transform *transform =
        transform_new((TransformSettings){operator_kind, display, display == DISPLAY_PQ ? 10 : 1});
    return (Development){transform, primaries_conversion(space, transform->input), alpha};
}

static void development_free(Development *development) {
    memory_free((void *)development->transform);
}

static void set_pixel(Span *span, int x, float red, float green, float blue, float alpha) {
    const float values[] = {red, green, blue, alpha};
    for (int channel = 0; channel < 4; channel++)
        span->rgba[channel][x] = values[channel];
}

// The answers are those of OpenColorIO 2.5's studio configurations, clipped to 0..1.
static void aces_matches_opencolorio(void **state) {
    (void)state;
    enum { COLORS = 6 };
    const float acescg[COLORS][3] = {{0.02f, 0.01f, 0.005f}, {0.8f, 0.05f, 0.02f}, {0.1f, 1.5f, 0.2f},
                                     {0.02f, 0.05f, 6},      {30, 20, 2},          {0.5f, 0, 0.5f}};
    const struct {
        Operator operator_kind;
        DisplayKind display;
        double signal[COLORS][3];
    } cases[] = {
        {OPERATOR_ACES2,
         DISPLAY_SRGB,
         {{0.0384, 0.0086, 0.0023},
          {0.8394, 0.0426, 0.0990},
          {0.0000, 0.8109, 0.4459},
          {0.3598, 0.5279, 1.0000},
          {1.0000, 0.9815, 0.9360},
          {0.6643, 0.0000, 0.5605}}},
        {OPERATOR_ACES2,
         DISPLAY_P3,
         {{0.0331, 0.0096, 0.0034},
          {0.8099, 0.0709, 0.1120},
          {0.0389, 0.8389, 0.4148},
          {0.3759, 0.5157, 1.0000},
          {1.0000, 0.9829, 0.9328},
          {0.6240, 0.0000, 0.5582}}},
        {OPERATOR_ACES2,
         DISPLAY_PQ,
         {{0.0945, 0.0640, 0.0382},
          {0.4809, 0.2343, 0.1587},
          {0.2809, 0.5560, 0.3530},
          {0.0000, 0.0000, 0.7040},
          {0.7415, 0.7248, 0.6494},
          {0.4281, 0.0000, 0.4273}}},
        {OPERATOR_ACES1,
         DISPLAY_REC1886,
         {{0.1129, 0.0516, 0.0328},
          {0.8988, 0.0000, 0.0799},
          {0.0000, 0.9152, 0.3930},
          {0.0000, 0.1755, 1.0000},
          {1.0000, 1.0000, 0.9289},
          {0.7925, 0.0000, 0.6834}}},
        {OPERATOR_ACES1,
         DISPLAY_PQ,
         {{0.1242, 0.0781, 0.0473},
          {0.4756, 0.2146, 0.1111},
          {0.2770, 0.5514, 0.3478},
          {0.1078, 0.1943, 0.6539},
          {0.7189, 0.7079, 0.5961},
          {0.4446, 0.0000, 0.4451}}},
    };
    FOR_EACH_SIMD_SET
    for (int index = 0; index < COUNT_OF(cases); index++) {
        Development development =
            development_new(cases[index].operator_kind, cases[index].display, &primaries_ap1, ALPHA_STRAIGHT);
        Span span = {.count = 16};
        for (int x = 0; x < span.count; x++)
            set_pixel(&span, x, acescg[x % COLORS][0], acescg[x % COLORS][1], acescg[x % COLORS][2], 1);
        SIMD(develop)(&development, &span);
        for (int x = 0; x < span.count; x++)
            for (int channel = 0; channel < 3; channel++)
                assert_near(span.rgba[channel][x], cases[index].signal[x % COLORS][channel], 5e-4);
        development_free(&development);
    }
}

static void check_grey_ramp(const Development *development) {
    Span span = {.count = 128};
    for (int x = 0; x < span.count; x++) {
        float light = x ? exp2f((float)x / 4 - 16) : 0;
        set_pixel(&span, x, light, light, light, 1);
    }
    SIMD(develop)(development, &span);
    for (int channel = 0; channel < 3; channel++) {
        assert_near(span.rgba[channel][0], 0, 0);
        for (int x = 1; x < span.count; x++) {
            assert_true(span.rgba[channel][x] >= span.rgba[channel][x - 1] - 1e-4f);
            assert_near(span.rgba[channel][x], span.rgba[1][x], 0.003);
        }
    }
}

static void check_wild_values(Development development) {
    const float wild[] = {-1, 0, 65504, INFINITY, NAN, -INFINITY, 3e38f, 1e-30f};
    uint32_t seed = 1;
    development.background[0] = 0.5f;
    for (development.alpha = 0; development.alpha <= ALPHA_FLATTENED; development.alpha++) {
        Span span = {.count = SPAN_PIXELS};
        for (int channel = 0; channel < 4; channel++)
            for (int x = 0; x < span.count; x++)
                span.rgba[channel][x] = wild[(int)(random_unit(&seed) * COUNT_OF(wild))];
        set_pixel(&span, 0, NAN, NAN, NAN, 1);
        set_pixel(&span, 1, INFINITY, INFINITY, INFINITY, 1);
        SIMD(develop)(&development, &span);
        for (int channel = 0; channel < 4; channel++)
            for (int x = 0; x < span.count; x++)
                assert_near(span.rgba[channel][x], 0.5, 0.5);
        assert_near(span.rgba[1][0], 0, 0);
        assert_true(span.rgba[1][1] > 0.5f); // 100 nits, in PQ
    }
}

static void greys_rise_from_exact_black_and_anything_stays_in_range(void **state) {
    (void)state;
    FOR_EACH_SIMD_SET
    for (Operator operator_kind = 0; operator_kind < OPERATOR_NONE; operator_kind++) {
        for (DisplayKind display = 0; display < DISPLAY_COUNT; display++) {
            Development development =
                development_new(operator_kind, display, &primaries_rec709, ALPHA_STRAIGHT);
            check_grey_ramp(&development);
            check_wild_values(development);
            development_free(&development);
        }
    }
}

// (2, 1, 0.5) less 0.04 has a peak of 1.96, which becomes 0.96; 3/23 of white is then mixed in.
static void neutral_compresses_and_desaturates_highlights(void **state) {
    (void)state;
    Development development =
        development_new(OPERATOR_NEUTRAL, DISPLAY_REC1886, &primaries_rec709, ALPHA_STRAIGHT);
    FOR_EACH_SIMD_SET {
        Span span = {.count = 16};
        set_pixel(&span, 0, 2, 1, 0.5f, 1);
        SIMD(develop)(&development, &span);
        const double shifted[] = {1.96, 0.96, 0.46};
        for (int channel = 0; channel < 3; channel++)
            assert_near(pow(span.rgba[channel][0], 2.4), 0.96 * (shifted[channel] / 1.96 * 20 + 3) / 23,
                        1e-5);
    }
    development_free(&development);
}

static void glow_does_not_jump_as_alpha_leaves_zero(void **state) {
    (void)state;
    Development development =
        development_new(OPERATOR_SRGB, DISPLAY_SRGB, &primaries_rec709, ALPHA_PREMULTIPLIED);
    FOR_EACH_SIMD_SET {
        Span span = {.count = SPAN_PIXELS};
        for (int x = 0; x < span.count; x++)
            set_pixel(&span, x, 0.5f, 0.5f, 0.5f, (float)x * 1e-4f);
        SIMD(develop)(&development, &span);
        assert_near(span.rgba[0][0], 0.7354, 1e-4);
        for (int x = 1; x < span.count; x++)
            assert_near(span.rgba[0][x], span.rgba[0][x - 1], 0.005);
    }
    development_free(&development);
}

RUN_UNIT_TESTS(cmocka_unit_test(aces_matches_opencolorio),
               cmocka_unit_test(greys_rise_from_exact_black_and_anything_stays_in_range),
               cmocka_unit_test(neutral_compresses_and_desaturates_highlights),
               cmocka_unit_test(glow_does_not_jump_as_alpha_leaves_zero))
