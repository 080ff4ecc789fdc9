#include "unit.h"

#include <string.h>

#include "base/memory.h"
#include "tonemap/transforms/cube.h"

// Black, except that the corner (1, 1, 0) is red and (1, 1, 1) is green.
#define CORNERS "0 0 0\n0 0 0\n0 0 0\n1 0 0\n0 0 0\n0 0 0\n0 0 0\n0 1 0\n"
#define IDENTITY "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"

static void check(const char *text, const float in[3], const float out[3]) {
    Cube cube;
    Error error;
    if (!cube_parse(text, strlen(text), &cube, &error))
        fail_msg("%s", error.message);
    FOR_EACH_SIMD_SET {
        Span span = {.count = 32};
        for (int axis = 0; axis < 3; axis++)
            span.rgba[axis][21] = in[axis];
        SIMD(cube_apply)(&cube, &span);
        for (int axis = 0; axis < 3; axis++)
            assert_near(span.rgba[axis][21], out[axis], 2e-6);
    }
    cube_free(&cube);
}

#define RGB(...) ((const float[]){__VA_ARGS__})

static void interpolation_is_tetrahedral(void **state) {
    (void)state;
    check("LUT_3D_SIZE 2\n" CORNERS, RGB(0.9f, 0.6f, 0.2f), RGB(0.4f, 0.2f, 0));
    check("LUT_3D_SIZE 2\n" CORNERS, RGB(0.5f, 0.5f, 0.5f), RGB(0, 0.5f, 0));
    // Every order of the three, with ties.
    for (int code = 0; code < 27; code++) {
        const int levels[] = {code % 3, code / 3 % 3, code / 9};
        const float *color = RGB(levels[0] * 0.4f + 0.1f, levels[1] * 0.4f + 0.1f, levels[2] * 0.4f + 0.1f);
        check("LUT_3D_SIZE 2\n" IDENTITY, color, color);
    }
    check("LUT_3D_SIZE 2\n" IDENTITY, RGB(-5, NAN, INFINITY), RGB(0, 0, 1));
}

static void both_dialects_set_the_domain(void **state) {
    (void)state;
    check("DOMAIN_MIN 0 -1 0\nDOMAIN_MAX 2 1 4\nLUT_3D_SIZE 2\n" IDENTITY, RGB(1, 0.5f, 1),
          RGB(0.5f, 0.75f, 0.25f));
    check("LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE 0 8\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n0 0 0\n1.5 1.5 1\n2 "
          "2 2\n" IDENTITY,
          RGB(2, 6, 4), RGB(0.375f, 0.875f, 0.5f));
    check("LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\n" IDENTITY, RGB(0, 1, 0),
          RGB(64 / 1023.f, 940 / 1023.f, 64 / 1023.f));
    check("LUT_3D_SIZE 2\nLUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n" IDENTITY, RGB(0, 0.3f, 1),
          RGB(0, 0.3f, 1));
}

static void files_read_as_people_save_them(void **state) {
    (void)state;
    const char *const texts[] = {
        "\xEF\xBB\xBFTITLE \"a # b\"\r\n# note\r\n\r\nLUT_1D_SIZE 2\r\n-0.5 0.0 0.0\r\n1.0 1.0 1.0",
        "title two words\rlut_1d_size\t2 # rows\r -5e-1\t0 -0\r1. +1 1.0000000000000000000\r\r",
        "LUT_1D_SIZE 2.0\nDOMAIN_MIN 0 0 0\nLUT_1D_INPUT_RANGE 0 1\n-.5 .0 0\n1E0 1 1\n",
    };
    for (int index = 0; index < COUNT_OF(texts); index++)
        check(texts[index], RGB(0.5f, 0.25f, 1), RGB(0.25f, 0.25f, 1));
}

static void bad_files_name_their_fault(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"", "no LUT_1D_SIZE"},
        {"LUT_3D_SIZE 256\n0 0 0\n", "cut short"},
        {"LUT_3D_SIZE 2\n" IDENTITY "1 1 1\n", "it has 9"},
        {"LUT_3D_SIZE 257\n", "from 2 to 256"},
        {"LUT_1D_SIZE 2.5\n", "whole number"},
        {"LUT_1D_SIZE 2\nLUT_1D_SIZE 2\n", "already given"},
        {"LUT_1D_SIZE 2\n0 0\n1 1 1\n", "line 2"},
        {"LUT_1D_SIZE 2\n0 0 0 0\n1 1 1\n", "too many"},
        {"LUT_1D_SIZE 2\n0,0 0,0 0,0\n", "with a point"},
        {"LUT_1D_SIZE 2\n0 nan 0\n1 1 1\n", "not a number"},
        {"LUT_1D_SIZE 2\n0 - 0\n1 1 1\n", "not a number"},
        {"LUT_1D_SIZE 2\n0 1e99 0\n1 1 1\n", "too large"},
        {"LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0\n1 1 1\n", "is empty"},
        {"LUT_1D_SIZE 2\nDOMAIN_MAX 2 2 2\nLUT_1D_INPUT_RANGE 0 1\n0 0 0\n1 1 1\n", "disagrees"},
        {"SPILUT 1.0\n", "keyword"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        Cube cube;
        Error error;
        assert_false(cube_parse(cases[index][0], strlen(cases[index][0]), &cube, &error));
        if (!strstr(error.message, cases[index][1]))
            fail_msg("case %d said: %s", index, error.message);
    }
}

RUN_UNIT_TESTS(cmocka_unit_test(interpolation_is_tetrahedral), cmocka_unit_test(both_dialects_set_the_domain),
               cmocka_unit_test(files_read_as_people_save_them), cmocka_unit_test(bad_files_name_their_fault))
