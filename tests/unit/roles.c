// Finding channels by role: every renderer's names, view layers, parts, views and companions.
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "renderers/roles.h"
#include "unit/unit.h"

static Frame *frame;
static RoleChoices choices;
static Layer layer;
static Error error;

// Parts are separated by "|" and words by ";". A word is a channel, "attribute=text", or "stereo".
static Frame *describe(const char *description) {
    static const char views[] = "\4\0\0\0left\5\0\0\0right";
    Frame *made = frame_new("test");
    char *copy = string_copy(description), *parts = copy;
    for (char *words; (words = strsep(&parts, "|"));) {
        Part *part = frame_add_part(made, (Box){0, 0, 2, 2}, (Box){0, 0, 2, 2});
        for (char *value; (value = strsep(&words, ";"));) {
            const char *word = strsep(&value, "=");
            if (value)
                attributes_set_string(&part->attributes, word, value);
            else if (strcmp(word, "stereo") == 0)
                attributes_set(&part->attributes, "multiView", "stringvector", views, sizeof views - 1);
            else
                part_add_channel(part, word, PIXEL_FLOAT);
        }
    }
    memory_free(copy);
    return made;
}

static void given(const char *description) {
    frame_free(frame);
    frame = describe(description);
    choices = (RoleChoices){0};
}

static const char *layer_names(void) {
    static char names[1024];
    size_t length = 0;
    names[0] = 0;
    for (int slot = 0; slot < 4 && layer.channels[slot]; slot++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", slot ? ";" : "",
                                   layer.channels[slot]->name);
    return names;
}

// The role's channels, or the error.
static const char *found(Role role) {
    return role_find(frame, &choices, role, &layer, &error) ? layer_names() : error.message;
}

#define assert_role(role, names) assert_string_equal(found(ROLE_##role), names)
#define assert_refused(role, text)                                                                           \
    do {                                                                                                     \
        if (!strstr(found(ROLE_##role), text) || layer.part)                                                 \
            fail_msg("got: %s", found(ROLE_##role));                                                         \
    } while (0)
#define assert_scale(x, y) assert_true(layer.motion_scale[0] == (x) && layer.motion_scale[1] == (y))
#define assert_part(number) assert_ptr_equal(layer.part, frame->parts[number])
#define RGB(layer) layer ".R;" layer ".G;" layer ".B"
#define RGBA(layer) RGB(layer) ";" layer ".A"
#define XY(layer) layer ".X;" layer ".Y"
#define XYZ(layer) XY(layer) ";" layer ".Z"

// Each row's channels are joined into one frame, in which each role must find its own.
static void every_renderer(void **state) {
    (void)state;
    static const Role roles[] = {ROLE_COLOR, ROLE_DEPTH, ROLE_NORMAL, ROLE_ALBEDO, ROLE_MOTION, ROLE_ID};
    static const struct {
        const char *extra, *channels[COUNT_OF(roles)];
        DepthType depth_type;
        bool unsure;
    } rows[] = {
        {XYZ("P"), {"R;G;B;A", "Z", XYZ("N"), RGB("albedo"), XY("motion"), "id"}},
        {"a=", {"r;g;b;a", "z", "n.x;n.y;n.z", RGB("ALBEDO"), "Motion.u;Motion.v", "ID"}},
        {"VL.Mist.Z;VL.Denoising Depth.Z;" RGB("VL.DiffCol"),
         {RGBA("VL.Combined"), "VL.Depth.Z", XYZ("VL.Normal"), RGB("VL.Denoising Albedo"), XY("VL.Vector"),
          "VL.IndexOB.X"}},
        {"VL.Mist.Z",
         {RGBA("VL.Combined"), "VL.Denoising Depth.Z", XYZ("VL.Denoising Normal"), RGB("VL.DiffCol"), "", ""},
         DEPTH_DISTANCE},
        {"arnold/version=7",
         {"R;G;B;A", "Z", XYZ("N"), RGB("denoise_albedo"), "motionvector.R;motionvector.G", "ID"}},
        {"a=", {"Ci.r;Ci.g;Ci.b;a", "z", "Nn.x;Nn.y;Nn.z", RGB("albedo"), XY("motionBack"), "id"}},
        {"__depth.g;__depth.b", {"Ci.r;Ci.g;Ci.b;a", "__depth.r", RGB("__Nworld"), "", "", ""}},
        {"cameraFNumber=2",
         {"R;G;B;A", "Z", XYZ("VRayBumpNormals"), RGB("VRayDiffuseFilter"), XY("Velocity"), ""},
         .unsure = true},
        {"VRayZDepth.G;VRayZDepth.B",
         {"R;G;B;A", "VRayZDepth.R", "", "", "", "VRayObjectID"},
         .unsure = true},
        {"rs/camera/fov=40",
         {"R;G;B;A", "Z", RGB("N"), RGB("DiffuseFilter"), "MotionVectors.R;MotionVectors.G", "ObjectID"},
         .unsure = true},
        {"primid.id", {RGBA("C"), "depth.z", "N.x;N.y;N.z", RGB("albedo"), XY("motionvectors"), ""}},
        {"a=",
         {"R;G;B;A", "FinalImageMovieRenderQueue_WorldDepth.R", RGB("FinalImageWorldNormal"),
          RGB("FinalImageBaseColor"), "", ""}},
        {XY("P") ";" XYZ("N") ";u;v;" RGB("Variance"), {"R;G;B", "P.Z", XYZ("Ns"), RGB("Albedo"), "", ""}},
        {XYZ("position") ";prim_index.I;" RGBA("inner"),
         {"R;G;B;A", "dd.y.T", XYZ("shading"), RGB("base"), "", "shape.I"},
         DEPTH_DISTANCE},
        {"a=",
         {"Ci.003.r;Ci.004.g;Ci.005.b;a.006", "z_depth.007", "Nn.008.x;Nn.009.y;Nn.010.z", "",
          "backward.011.x;backward.012.y", ""}},
        {"vrayInfo/vraycore=4",
         {"R;G;B;A", "Z Depth", XYZ("normals"), RGB("diffuse"), "", "renderID"},
         .unsure = true},
        {"Px;Py;dzdx;dzdy;Nx;Ny;Nz", {"R;G;B", "Pz", "Nsx;Nsy;Nsz", RGB("Albedo"), "", ""}},
        {"a=",
         {"beauty_r;beauty_g;beauty_b;beauty_a", "Depth-Pass.Z", XYZ("AOV_Normals"),
          "albedoR;albedoG;albedoB", "motion_u;motion_v", ""}},
        {"a=", {RGBA("VL.001.Combined"), "VL.001.Depth.Z", "", "", "", ""}},
        {"nuke/version=15", {"R;G;B;A", "depth.Z", "", "", "backward.u;backward.v", ""}, DEPTH_INVERSE, true},
        {"a=", {"R;G;B;A", "depth.Z", "", "", "", ""}, DEPTH_PLANAR, true},
        {"nuke/version=15;arnold/version=7", {"R;G;B;A", "Z", "", "", "", ""}},
        {XYZ("P") ";Mist.Z;" RGB("diffuse"), {"R;G;B", "", "", "", "", ""}},
    };
    for (int row = 0; row < COUNT_OF(rows); row++) {
        char *description = string_copy(rows[row].extra);
        for (int index = 0; index < COUNT_OF(roles); index++)
            string_append(&description, "%s%s", *rows[row].channels[index] ? ";" : "",
                          rows[row].channels[index]);
        given(description);
        memory_free(description);
        for (int index = 0; index < COUNT_OF(roles); index++)
            assert_string_equal(found(roles[index]), rows[row].channels[index]);
        found(ROLE_DEPTH);
        assert_int_equal(layer.depth_type, rows[row].depth_type);
        assert_int_equal(layer.unsure, rows[row].unsure);
    }
}

static void motion_keeps_its_convention(void **state) {
    (void)state;
    given(RGBA("VL.Combined") ";" XYZ("VL.Vector") ";VL.Vector.W;" XY("VL.mine"));
    const char *const spellings[] = {NULL, "Vector", "VL.Vector", "VL.Vector.X,VL.Vector.Y"};
    for (int index = 0; index < COUNT_OF(spellings); index++) {
        choices.channels[ROLE_MOTION] = spellings[index];
        assert_role(MOTION, XY("VL.Vector"));
        assert_scale(1, -1);
    }
    assert_role(FORWARD_MOTION, "VL.Vector.Z;VL.Vector.W");
    assert_scale(-1, 1);
    choices.channels[ROLE_MOTION] = "mine";
    assert_role(MOTION, XY("VL.mine"));
    assert_scale(1, 1);
    given(XY("forward"));
    found(ROLE_FORWARD_MOTION);
    assert_scale(1, 1);
    given("forward.u;forward.v");
    found(ROLE_FORWARD_MOTION);
    assert_scale(1, -1);
}

static void view_layers(void **state) {
    (void)state;
    given(RGBA("fg.Combined") ";fg.Depth.Z;" RGBA("bg.1.Combined") ";" RGB("bg.1.DiffCol") ";" RGB(
        "fg.DiffCol"));
    assert_refused(DEPTH, "fg.Combined, bg.1.Combined");
    choices.layer = "bg.1";
    assert_role(COLOR, RGBA("bg.1.Combined"));
    assert_role(DEPTH, "");
    assert_true(layer_find(frame, &choices, "DiffCol", &layer, &error));
    assert_string_equal(layer_names(), RGB("bg.1.DiffCol"));
    choices.layer = "FG";
    assert_role(DEPTH, "fg.Depth.Z");
    choices.layer = "fg.Combined";
    assert_role(DEPTH, "fg.Depth.Z");
    choices.layer = "mid";
    assert_refused(COLOR, "no layer \"mid\"");
    choices = (RoleChoices){.channels[ROLE_COLOR] = "fg.DiffCol"};
    assert_role(DEPTH, "fg.Depth.Z");
    given(RGBA("Composite.Combined") ";" RGBA("VL.Combined") ";VL.Depth.Z");
    choices.layer = "Composite";
    assert_role(DEPTH, "VL.Depth.Z");
    given(RGBA("shot") ";shot.Z;" RGBA("CryptoObject00") ";" RGBA("albedo"));
    assert_role(COLOR, RGBA("shot"));
    assert_role(DEPTH, "shot.Z");
    given("R;G;B;Z;" RGBA("fg") ";fg.Z;" RGB("diffuse"));
    choices.layer = "fg";
    assert_role(DEPTH, "fg.Z");
    choices.layer = "diffuse";
    assert_role(COLOR, RGB("diffuse"));
    assert_role(DEPTH, "Z");
}

static void the_layer_with_the_passes_is_taken(void **state) {
    (void)state;
    const char *const composited = RGBA("Composite.Combined") ";" RGBA("VL.Combined") ";VL.Depth.Z";
    given(composited);
    choices.needed = ROLE_BIT(ROLE_COLOR);
    assert_role(COLOR, RGBA("Composite.Combined"));
    choices.needed |= ROLE_BIT(ROLE_DEPTH);
    assert_role(COLOR, RGBA("VL.Combined"));
    roles_prepare(frame, &choices);
    choices.needed = ROLE_BIT(ROLE_COLOR); // a later stage stays with that layer
    assert_role(COLOR, RGBA("VL.Combined"));
    choices.layer = "Composite";
    roles_prepare(frame, &choices);
    choices.layer = NULL;
    assert_refused(COLOR, "equally good");
}

static void alpha_may_have_a_part_of_its_own(void **state) {
    (void)state;
    const char *const layouts[][2] = {{"name=rgb;R;G;B|name=RGBA;A|name=depth;Z", "R;G;B;A"},
                                      {"name=C;R;G;B|name=Alpha;Y", "R;G;B;Y"},
                                      {"name=rgb;R;G;B|name=mask;mask.A", "R;G;B"},
                                      {"name=rgb;R;G;B|name=one;A|name=two;A", "R;G;B"}};
    for (int index = 0; index < COUNT_OF(layouts); index++) {
        given(layouts[index][0]);
        assert_role(COLOR, layouts[index][1]);
        assert_ptr_equal(layer.alpha_part, layer.channels[3] ? frame->parts[1] : NULL);
    }
}

static void blender_keeps_a_part_for_each_pass(void **state) {
    (void)state;
    given("name=VL.Combined;" RGBA("VL.Combined") "|name=VL.Depth;VL.Depth.Z");
    for (int again = 0; again < 2; again++)
        role_add_channel(frame, &choices, ROLE_COC, frame->parts[0]);
    assert_true(frame->part_count == 3 && frame->parts[0]->channel_count == 4);
    assert_role(COC, "coc");
    assert_part(2);
}

static void nuke_puts_the_view_first(void **state) {
    (void)state;
    given("stereo;R;G;B;depth.Z;" XYZ("N") ";" RGB("right") ";right.depth.Z");
    assert_role(DEPTH, "depth.Z");
    assert_role(NORMAL, XYZ("N"));
    choices.current_view = "right";
    assert_role(DEPTH, "right.depth.Z");
    assert_role(NORMAL, "");
}

static void each_view_layer_has_its_own_coc(void **state) {
    (void)state;
    given(RGBA("fg.Combined") ";" RGBA("bg.Combined"));
    choices.layer = "bg";
    assert_string_equal(role_add_channel(frame, &choices, ROLE_COC, frame->parts[0])->name, "coc");
    choices.layer = "fg";
    assert_role(COC, "");
    role_add_channel(frame, &choices, ROLE_COC, frame->parts[0]);
    assert_role(COC, "fg.coc");
    choices.layer = "bg";
    assert_role(COC, "coc");
}

static void part_names_are_layer_names(void **state) {
    (void)state;
    given("name=albedo;R;G;B|name=N;X;Y;Z|name=C;R;G;B;A|name=depth;z|name=primid;id|name=spec;R;G;B;A");
    const Role roles[] = {ROLE_ALBEDO, ROLE_NORMAL, ROLE_COLOR, ROLE_DEPTH, ROLE_ID};
    for (int index = 0; index < COUNT_OF(roles); index++) {
        found(roles[index]);
        assert_part(index);
    }
    given("name=VL.Combined;" RGBA("VL.Combined") "|name=VL.Depth;VL.Depth.Z|name=VL.Diffuse Color;" RGB(
        "VL.Diffuse Color") "|name=VL.Object Index;VL.Object Index.X");
    assert_role(DEPTH, "VL.Depth.Z");
    assert_role(ALBEDO, RGB("VL.Diffuse Color"));
    assert_role(ID, "VL.Object Index.X");
    given("name=fg;R;G;B;A;Z|name=bg;R;G;B;A|name=sky;R;G;B;A;Z");
    assert_refused(COLOR, "fg, bg, sky");
    choices.layer = "sky";
    assert_role(DEPTH, "Z");
    assert_part(2);
    choices.layer = "bg";
    assert_role(DEPTH, "");
    given("name=subimage00;R;G;B;A|name=subimage01;Z|name=Pref;X;Y;Z");
    assert_role(DEPTH, "Z");
    assert_part(1);
    given("name=rgba;R;G;B;A|name=mist;Z|name=depth;Z");
    assert_role(DEPTH, "Z");
    assert_part(2);
}

static void stereo_views(void **state) {
    (void)state;
    given("stereo;R;G;B;Z;" RGB("right") ";right.Z;" XYZ("N.left") ";" XYZ("N.right") ";" RGB("albedo"));
    assert_role(NORMAL, XYZ("N.left"));
    assert_string_equal(role_add_channel(frame, &choices, ROLE_COC, frame->parts[0])->name, "coc");
    choices.current_view = "right";
    assert_role(COLOR, RGB("right"));
    assert_role(DEPTH, "right.Z");
    assert_role(ALBEDO, RGB("albedo"));
    assert_role(COC, "");
    role_add_channel(frame, &choices, ROLE_COC, frame->parts[0]);
    assert_role(COC, "right.coc");
    choices.current_view = "middle";
    assert_refused(COLOR, "no view \"middle\" among left, right");
    given("name=rgba_left;view=left;R;G;B|name=depth_right;view=right;Z|name=rgba_right;view=right;R;G;B");
    assert_role(DEPTH, "");
    choices.current_view = "right";
    assert_role(COLOR, "R;G;B");
    assert_part(2);
    assert_role(DEPTH, "Z");
}

static void named_channels(void **state) {
    (void)state;
    given("Y;A;Z;far;Denoising Depth.Z;nx;ny;nz;" XYZ("P") ";hair.mask");
    assert_role(COLOR, "Y;Y;Y;A");
    assert_role(MATTE, "");
    choices = (RoleChoices){{[ROLE_DEPTH] = "far", [ROLE_NORMAL] = "nx,ny,nz", [ROLE_MATTE] = "hair"}};
    assert_role(DEPTH, "far");
    assert_role(NORMAL, "nx;ny;nz");
    assert_role(MATTE, "hair.mask");
    choices = (RoleChoices){{[ROLE_DEPTH] = "P.Z", [ROLE_NORMAL] = "nx,ny", [ROLE_MATTE] = "A"}};
    assert_role(DEPTH, "P.Z");
    assert_role(MATTE, "A");
    assert_refused(NORMAL, "three channels");
    choices.channels[ROLE_DEPTH] = "Denoising Depth.Z";
    found(ROLE_DEPTH);
    assert_int_equal(layer.depth_type, DEPTH_DISTANCE);
    choices.channels[ROLE_DEPTH] = "near";
    assert_refused(DEPTH, "no depth \"near\" among Y, A, Z");
    choices.channels[ROLE_DEPTH] = "";
    assert_refused(DEPTH, "no depth \"\"");
}

static void give_companion(Role role, const char *description) {
    frame_free(frame->companions[role]);
    frame->companions[role] = describe(description);
}

static void companions(void **state) {
    (void)state;
    given("R;G;B;Z");
    const char *const depths[][2] = {{"R;G;B;A", "R"}, {"Y", "Y"},     {"V", "V"},
                                     {"R;G;B;Z", "Z"}, {"zed", "zed"}, {"VL.Depth.Z", "VL.Depth.Z"}};
    for (int index = 0; index < COUNT_OF(depths); index++) {
        give_companion(ROLE_DEPTH, depths[index][0]);
        assert_role(DEPTH, depths[index][1]);
        assert_ptr_equal(layer.part, frame->companions[ROLE_DEPTH]->parts[0]);
    }
    layer.part->data_window.x = 1;
    assert_role(DEPTH, "VL.Depth.Z"); // cropped to its contents
    layer.part->display_window.x = 1;
    assert_refused(DEPTH, "does not cover the colour");
    give_companion(ROLE_ALBEDO, RGBA("VL.Combined") ";VL.Depth.Z");
    assert_refused(ALBEDO, "has no albedo");
    give_companion(ROLE_DEPTH, RGBA("VL.Combined"));
    assert_refused(DEPTH, "has no depth");
    give_companion(ROLE_DEPTH, XYZ("N"));
    assert_refused(DEPTH, "has no depth");
    give_companion(ROLE_MOTION, "cycles.samples=1;R;G;B;A");
    assert_role(MOTION, "R;G");
    assert_scale(1, -1);
    given("stereo;R;G;B;" RGB("right"));
    give_companion(ROLE_DEPTH, "Z");
    assert_refused(DEPTH, "--view");
}

static void only_light_is_color(void **state) {
    (void)state;
    given(
        "R;A;VL.Combined.G;Ci.r|name=C;B|name=albedo;R|name=Pref;R;Z;VL.CryptoObject00.r;N.R;VL.Vector.X;VL.Denoising Specular Albedo.R;"
        "coc");
    for (int number = 0; number < frame->part_count; number++)
        for (int index = 0; index < frame->parts[number]->channel_count; index++)
            assert_int_equal(channel_is_color(frame->parts[number], frame->parts[number]->channels[index]),
                             number < 2);
}

RUN_UNIT_TESTS(cmocka_unit_test(every_renderer), cmocka_unit_test(motion_keeps_its_convention),
               cmocka_unit_test(view_layers), cmocka_unit_test(the_layer_with_the_passes_is_taken),
               cmocka_unit_test(alpha_may_have_a_part_of_its_own),
               cmocka_unit_test(blender_keeps_a_part_for_each_pass),
               cmocka_unit_test(nuke_puts_the_view_first), cmocka_unit_test(each_view_layer_has_its_own_coc),
               cmocka_unit_test(part_names_are_layer_names), cmocka_unit_test(stereo_views),
               cmocka_unit_test(named_channels), cmocka_unit_test(companions),
               cmocka_unit_test(only_light_is_color))
