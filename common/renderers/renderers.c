#include "renderers/renderers.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "renderers/channel_names.h"

#define PASSES(...) ((const Pass[]){__VA_ARGS__, {0}})
#define UNREAL_LENS(name)                                                                                    \
    {                                                                                                        \
        {"unreal/camera/FinalImage/" name, 1}, {                                                             \
            "unreal/layerData/rgba/" name, 1                                                                 \
        }                                                                                                    \
    }
#define MILLIMETERS_PER_INCH 25.4

const char *const role_names[ROLE_COUNT] = {
    "color", "depth",    "coc",       "normal",    "albedo", "motion",   "forward-motion",
    "id",    "position", "roughness", "metalness", "direct", "indirect", "matte"};

// clang-format off
const Renderer renderers[] = {
    {.passes = PASSES(
        {ROLE_COLOR, ""}, {ROLE_COLOR, "RGBA"}, {ROLE_COLOR, "RGB"}, {ROLE_COLOR, "beauty"},
        {ROLE_COLOR, "main"}, {ROLE_COLOR, ANY_LAYER, .components = "RGBA"},
        {ROLE_DEPTH, "Z"},
        {ROLE_DEPTH, "depth.Z", PASS_EXACT | PASS_UNSURE}, // Nuke's spelling, in a file that may have lost its header
        {ROLE_DEPTH, "Z Depth", PASS_UNSURE},
        {ROLE_COC, "coc"},
        {ROLE_NORMAL, "N"},
        {ROLE_ALBEDO, "albedo"},
        {ROLE_MOTION, "motion", .motion_scale = {1, 1}},
        {ROLE_FORWARD_MOTION, "forward", .components = "XY", .motion_scale = {1, 1}},
        {ROLE_ID, "id"},
        {ROLE_POSITION, "P"},
        {ROLE_ROUGHNESS, "roughness"},
        {ROLE_METALNESS, "metalness"}, {ROLE_METALNESS, "metallic"},
        {ROLE_DIRECT, "direct"}, {ROLE_INDIRECT, "indirect"})},

    {"Blender", {"BlenderMultiChannel", "cycles.", "Software=Blender"}, {".Combined.R"}, 1, .has_part_for_each_pass = true,
     .lens = {[LENS_FOCAL] = {{"Lens", 1}}},
     .passes = PASSES(
        {ROLE_COLOR, "Combined"}, {ROLE_COLOR, "Image"},
        {ROLE_DEPTH, "Depth"}, {ROLE_DEPTH, "Denoising Depth", PASS_ONLY_A_GUIDE, .depth_type = DEPTH_DISTANCE},
        {ROLE_NORMAL, "Normal"}, {ROLE_NORMAL, "Denoising Normal", PASS_CAMERA_SPACE},
        {ROLE_ALBEDO, "Denoising Albedo"}, {ROLE_ALBEDO, "DiffCol"}, {ROLE_ALBEDO, "Diffuse Color"},
        {ROLE_MOTION, "Vector", .motion_scale = {1, -1}},
        {ROLE_FORWARD_MOTION, "Vector", PASS_SECOND_PAIR, .motion_scale = {-1, 1}},
        {ROLE_ID, "IndexOB"}, {ROLE_ID, "Object Index"},
        {ROLE_POSITION, "Position"})},

    {"Arnold", {"arnold/", "CameraFocalLength", "CameraFilmApertureHorizontal"},
     .lens = {[LENS_FIELD_OF_VIEW] = {{"CameraFov", 1}}},
     .focal_ratio = {"CameraFocalLength", "CameraFilmApertureHorizontal"},
     .passes = PASSES(
        {ROLE_ALBEDO, "denoise_albedo"},
        {ROLE_MOTION, "motionvector", PASS_UNSURE, .motion_scale = {-1, 1}},
        {ROLE_FORWARD_MOTION, "motionvector", PASS_UNSURE, .motion_scale = {1, -1}})},

    {"RenderMan", {"renderman", "Software=RenderMan", "Software=Pixar"}, {"Ci.r", "Ci.R"},
     .passes = PASSES(
        {ROLE_COLOR, "Ci", PASS_LOOSE_ALPHA},
        {ROLE_DEPTH, "z"}, {ROLE_DEPTH, "__depth"}, {ROLE_DEPTH, "z_depth", PASS_MARKED},
        {ROLE_NORMAL, "__Nworld"}, {ROLE_NORMAL, "Nn", PASS_CAMERA_SPACE},
        {ROLE_MOTION, "motionBack", PASS_UNSURE, .motion_scale = {1, 1}},
        {ROLE_MOTION, "backward", PASS_MARKED | PASS_UNSURE, .motion_scale = {1, 1}},
        {ROLE_FORWARD_MOTION, "motionFore", PASS_UNSURE, .motion_scale = {1, 1}},
        {ROLE_FORWARD_MOTION, "forward", PASS_MARKED | PASS_UNSURE, .motion_scale = {1, 1}},
        {ROLE_POSITION, "__Pworld"})},

    {"V-Ray", {"vray", "cameraFocalLength", "cameraFNumber", "cameraAperture"}, .may_scale_depth = true,
     .projection_attribute = "cameraProjection",
     .lens = {[LENS_FOCAL] = {{"cameraFocalLength", 1}}, [LENS_FSTOP] = {{"cameraFNumber", 1}},
              [LENS_SENSOR] = {{"cameraAperture", 1}}, [LENS_FIELD_OF_VIEW] = {{"cameraFov", 1}}},
     .passes = PASSES(
        {ROLE_DEPTH, "VRayZDepth", PASS_UNSURE},
        {ROLE_NORMAL, "VRayBumpNormals", PASS_CAMERA_SPACE}, {ROLE_NORMAL, "VRayNormals", PASS_CAMERA_SPACE},
        {ROLE_NORMAL, "bumpNormals", PASS_MARKED | PASS_CAMERA_SPACE}, {ROLE_NORMAL, "normals", PASS_MARKED | PASS_CAMERA_SPACE},
        {ROLE_ALBEDO, "VRayDiffuseFilter"}, {ROLE_ALBEDO, "diffuse", PASS_MARKED | PASS_ELSEWHERE_LIGHT},
        {ROLE_MOTION, "Velocity", PASS_UNSURE, .motion_scale = {-1, 1}},
        {ROLE_MOTION, "VRayVelocity", PASS_UNSURE, .motion_scale = {-1, 1}},
        {ROLE_ID, "VRayObjectID"}, {ROLE_ID, "VRayRenderID"}, {ROLE_ID, "renderID", PASS_MARKED})},

    {"Redshift", {"rs/"}, .may_scale_depth = true,
     .lens = {[LENS_FIELD_OF_VIEW] = {{"rs/camera/fov", 1}}, [LENS_FSTOP] = {{"rs/camera/FStop", 1}},
              [LENS_FOCUS] = {{"rs/camera/DOFFocusDistance", 1}},
              [LENS_SENSOR] = {{"rs/camera/aperture", MILLIMETERS_PER_INCH}}},
     .passes = PASSES(
        {ROLE_ALBEDO, "Diffuse Filter"},
        {ROLE_MOTION, "Motion Vectors", PASS_UNSURE, .motion_scale = {-1, 1}},
        {ROLE_ID, "ObjectID"})},

    {"Karma", {"husk:", "Software=Karma", "Software=Houdini", "renderMemory_s"}, {"primid.id"},
     .passes = PASSES(
        {ROLE_COLOR, "C"},
        {ROLE_DEPTH, "depth", PASS_MARKED},
        {ROLE_MOTION, "motionvectors", PASS_UNSURE, .motion_scale = {-1, 1}})},

    {"Guerilla", {"comments=created with guerilla"}, .meters_per_unit = 1, .focal_ratio = {"focal"},
     .always_filters_depth = true,
     .passes = PASSES({ROLE_POSITION, "P", PASS_MARKED | PASS_CAMERA_SPACE})},

    {"Unreal", {"unreal/"}, {"MovieRenderQueue_WorldDepth.R"}, 0.01,
     .lens = {[LENS_FOCAL] = UNREAL_LENS("focalLength"),
              [LENS_FSTOP] = UNREAL_LENS("fstop"),
              [LENS_FOCUS] = UNREAL_LENS("focalDistance"),
              [LENS_SENSOR] = UNREAL_LENS("sensorWidth")},
     .passes = PASSES(
        {ROLE_COLOR, "FinalImage"},
        {ROLE_DEPTH, "FinalImageMovieRenderQueue_WorldDepth"},
        {ROLE_NORMAL, "FinalImageWorldNormal"},
        {ROLE_ALBEDO, "FinalImageBaseColor"},
        {ROLE_ROUGHNESS, "FinalImageRoughness"}, {ROLE_METALNESS, "FinalImageMetallic"})},

    {"pbrt", {"renderTimeSeconds"}, {"Ns.X", "Ns.x", "dzdx"}, .transposes_matrices = true,
     .passes = PASSES(
        {ROLE_DEPTH, "P.Z", PASS_MARKED},
        {ROLE_NORMAL, "Ns", PASS_MARKED | PASS_CAMERA_SPACE}, {ROLE_NORMAL, "N", PASS_MARKED | PASS_CAMERA_SPACE},
        {ROLE_POSITION, "P", PASS_MARKED | PASS_CAMERA_SPACE})},

    {"Mitsuba", {"generatedBy=Mitsuba"}, {".T"}, .always_filters_depth = true,
     .passes = PASSES(
        {ROLE_DEPTH, ANY_LAYER, PASS_MARKED, "T", DEPTH_DISTANCE},
        {ROLE_ID, "shape_index"},
        {ROLE_NORMAL, "sh_normal"}, {ROLE_NORMAL, "nn", PASS_MARKED}, {ROLE_NORMAL, ANY_LAYER, PASS_MARKED, "XYZ"},
        {ROLE_ALBEDO, ANY_LAYER, PASS_MARKED, "RGB"},
        {ROLE_ID, ANY_LAYER, PASS_MARKED, "I"},
        {ROLE_POSITION, "pos", PASS_MARKED})},

    // Last, since it passes other renderers' headers on.
    {"Nuke", {"nuke/"},
     .passes = PASSES(
        {ROLE_DEPTH, "depth", PASS_MARKED | PASS_UNSURE, .depth_type = DEPTH_INVERSE},
        {ROLE_DEPTH, "Z", PASS_MARKED | PASS_UNSURE, .depth_type = DEPTH_INVERSE},
        {ROLE_MOTION, "backward", .motion_scale = {1, -1}},
        {ROLE_FORWARD_MOTION, "forward", .motion_scale = {1, -1}})},
};
// clang-format on

const int renderer_count = COUNT_OF(renderers);

static bool attribute_bears(const Attribute *attribute, const char *mark) {
    size_t length = strcspn(mark, "=");
    if (strncmp(attribute->name, mark, length) != 0)
        return false;
    const char *start = mark[length] ? mark + length + 1 : "";
    return strncmp(attribute->value, start, strlen(start)) == 0;
}

static bool header_shows(const Part *part, const Renderer *renderer) {
    for (const char *const *mark = renderer->header_marks; *mark; mark++)
        for (int index = 0; index < part->attributes.count; index++)
            if (attribute_bears(&part->attributes.items[index], *mark))
                return true;
    return false;
}

static bool channels_show(const Part *part, const Renderer *renderer) {
    for (const char *const *mark = renderer->channel_marks; *mark; mark++)
        for (int index = 0; index < part->channel_count; index++) {
            char *name = channel_plain_name(part, part->channels[index]);
            bool bears =
                strlen(name) >= strlen(*mark) && strcmp(name + strlen(name) - strlen(*mark), *mark) == 0;
            memory_free(name);
            if (bears)
                return true;
        }
    return false;
}

static const Renderer *first_shown(const Frame *frame, bool (*shows)(const Part *, const Renderer *)) {
    for (int index = 0; index < renderer_count; index++)
        for (int number = 0; number < frame->part_count; number++)
            if (shows(frame->parts[number], &renderers[index]))
                return &renderers[index];
    return NULL;
}

const Renderer *renderer_from_header(const Frame *frame) {
    return first_shown(frame, header_shows);
}

const Renderer *renderer_from_part(const Part *part) {
    return renderer_from_header(&(Frame){&(Part *){(Part *)part}, 1});
}

const Renderer *renderer_of(const Frame *frame) {
    const Renderer *renderer = renderer_from_header(frame);
    return renderer ? renderer : first_shown(frame, channels_show);
}

static bool has_any(const char *name, const char *const *words) {
    while (*words && !strcasestr(name, *words))
        words++;
    return *words;
}

bool is_light_pass_name(const char *path) {
    static const char *const light[] = {
        "diff",       "spec",     "gloss",    "reflect",     "refract", "transmi", "transdir",
        "transind",   "transcol", "direct",   "emit",        "emiss",   "illum",   "env",
        "background", "volume",   "sss",      "subsurf",     "sheen",   "coat",    "caustic",
        "light",      "rgba_",    "combined", "noisy image", NULL};
    static const char *const data[] = {"normal", "depth",      "pos",    "vector",    "motion",
                                       "rough",  "glossiness", "albedo", "direction", "crypto",
                                       "_id",    "_z",         NULL};
    const char *name = strrchr(path, '.') ? strrchr(path, '.') + 1 : path;
    bool is_light_group = strncmp(name, "C_", 2) == 0; // Karma's
    return strcasecmp(name, "GI") == 0 || ((is_light_group || has_any(name, light)) && !has_any(name, data));
}
