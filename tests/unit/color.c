#include "unit.h"

#include "base/numbers.h"
#include "color/temperature.h"
#include "renderers/color_space.h"

static void matrices_have_their_published_values(void **state) {
    (void)state;
    ColorMatrix to_xyz = primaries_to_xyz(&primaries_rec709);
    ColorMatrix to_ap1 = primaries_conversion(&primaries_rec709, &primaries_ap1);
    const Primaries xyz = {{1, 0}, {0, 1}, {0, 0}, {1.f / 3, 1.f / 3}};
    assert_near(primaries_conversion(&xyz, &primaries_rec709).at[0][0], 3.2410, 1e-3);
    const float luminance[] = {0.2126f, 0.7152f, 0.0722f}, ap1_red[] = {0.6131f, 0.3395f, 0.0474f};
    for (int column = 0; column < 3; column++) {
        assert_near(to_xyz.at[1][column], luminance[column], 1e-4);
        assert_near(to_ap1.at[0][column], ap1_red[column], 1e-4);
    }
}

static void temperatures_give_the_standard_illuminants(void **state) {
    (void)state;
    const float whites[][3] = {{2856, 0.4476f, 0.4074f},
                               {5003, 0.3457f, 0.3585f},
                               {6504, 0.3127f, 0.3290f},
                               {7504, 0.2990f, 0.3149f}};
    for (int index = 0; index < COUNT_OF(whites); index++) {
        Chromaticity white = temperature_white(whites[index][0], 0);
        assert_near(white.x, whites[index][1], 5e-4);
        assert_near(white.y, whites[index][2], 5e-4);
        assert_true(temperature_white(whites[index][0], 0.01).y > white.y + 0.01f);
    }
}

static void names_are_understood_or_refused(void **state) {
    (void)state;
    const struct {
        const char *name;
        const Primaries *primaries;
    } cases[] = {
        {"ACES - ACEScg", &primaries_ap1},
        {"lin_ap1_scene", &primaries_ap1},
        {"ACES2065-1", &primaries_ap0},
        {"Utility - Linear - sRGB", &primaries_rec709},
        {"scene-linear Rec.709-sRGB", &primaries_rec709},
        {"Rec.2020", &primaries_rec2020},
        {"P3", &primaries_p3},
        {"Linear P3-D65", &primaries_p3},
        {"ACEScct"},
        {"sRGB - Texture"},
        {"g22_ap1_scene"},
        {"Linear DCI-P3"},
        {""},
    };
    for (int index = 0; index < COUNT_OF(cases); index++)
        assert_ptr_equal(color_space_named(cases[index].name), cases[index].primaries);
}

static void headers_are_believed_in_order(void **state) {
    (void)state;
    Attributes header = {0};
    ColorSpace space;
    Error error;
    attributes_set_string(&header, "oiio:ColorSpace", "Linear");
    attributes_set_string(&header, "nuke/input/colorspace", "Cineon");
    assert_true(color_space_find(&header, &space, &error) && !space.attribute);
    attributes_set(&header, "chromaticities", "chromaticities", &(Primaries){0}, sizeof(Primaries));
    assert_false(color_space_find(&header, &space, &error));
    attributes_set(&header, "chromaticities", "chromaticities", &primaries_p3, sizeof(Primaries));
    attributes_set_string(&header, "unreal/colorSpace/destination", "ACEScg");
    assert_true(color_space_find(&header, &space, &error) &&
                primaries_equal(&space.primaries, &primaries_p3));
    assert_string_equal(space.dissenter, "unreal/colorSpace/destination");
    attributes_set_string(&header, "colorInteropID", "lin_ap0_scene");
    assert_true(color_space_find(&header, &space, &error) &&
                primaries_equal(&space.primaries, &primaries_ap0));

    color_space_mark(&header, &displays[DISPLAY_PQ]);
    assert_true(color_space_find(&header, &space, &error) && space.display_encoded && !space.dissenter);
    assert_true(primaries_equal(&space.primaries, &primaries_rec2020));
    attributes_free(&header);
}

RUN_UNIT_TESTS(cmocka_unit_test(matrices_have_their_published_values),
               cmocka_unit_test(temperatures_give_the_standard_illuminants),
               cmocka_unit_test(names_are_understood_or_refused),
               cmocka_unit_test(headers_are_believed_in_order))
