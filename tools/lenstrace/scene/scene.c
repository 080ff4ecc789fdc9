// Reads scene files: the settings, the camera and the lights. scene_objects.c has the rest.
#include <string.h>

#include "base/memory.h"
#include "job/environment_file.h"
#include "lenstrace/lens_view.h"
#include "scene_parser.h"

enum { MOST_FILE_BYTES = 256 << 20 };

static bool parse_render(Parser *parser) {
    Scene *scene = parser->scene;
    const char *frames = NULL;
    TextField fields[] = {{"width", .integer = &scene->width, .minimum = 1, .maximum = LIMIT_SIDE},
                          {"height", .integer = &scene->height, .minimum = 1, .maximum = LIMIT_SIDE},
                          {"samples", .integer = &scene->samples, .minimum = 1, .maximum = LIMIT_SAMPLES},
                          {"depth", .integer = &scene->depth, .maximum = LIMIT_DEPTH},
                          {"clamp", &scene->clamp, .maximum = FIELD_LARGEST},
                          {"frames", .word = &frames},
                          {"transparent"},
                          {0}};
    if (parser->has_render)
        return REFUSE(parser, "a second 'render'; put all its settings on one line");
    parser->has_render = true;
    if (!text_fields(&parser->text, 1, fields, parser->error))
        return false;
    scene->transparent = text_field_given(fields, "transparent");
    return !frames || frame_list_parse(frames, &scene->frames, parser->error) || parser_blame_line(parser);
}

// Both ways of giving a lens interpolate well, but not one with the other.
static bool check_camera(Parser *parser, const CameraPose *pose) {
    if (pose->focal > 0 && pose->field_of_view > 0)
        return REFUSE(parser, "the camera has both 'focal' and 'fov'; use one of them throughout");
    if (pose->f_stop > 0 && pose->defocus_angle > 0)
        return REFUSE(parser, "the camera has both 'fstop' and 'defocus'; use one of them throughout");
    if (vector3_length(vector3_subtract(pose->to, pose->from)) < SMALLEST_LENGTH)
        return REFUSE(parser, "the camera looks at its own position; move 'to' away from 'from'");
    if (vector3_length(pose->up) < SMALLEST_LENGTH)
        return REFUSE(parser, "'up' is 0 0 0; give a direction");
    return true;
}

// Focus and f-stop are 0 until they are given, and a move from 0 would mean nothing.
static bool settle_earlier_keys(Parser *parser, const Track *track) {
    const CameraPose *last = &track->keys[track->count - 1].pose.camera;
    for (int i = track->count - 2; i >= 0 && last->focus > 0 && track->keys[i].pose.camera.focus == 0; i--) {
        CameraPose *pose = &track->keys[i].pose.camera;
        pose->focus = vector3_length(vector3_subtract(pose->to, pose->from));
    }
    return last->f_stop == 0 || track->keys[0].pose.camera.f_stop > 0 ||
           REFUSE(parser, "to key 'fstop', give it on the camera's line too");
}

static bool parse_camera_pose(Parser *parser, Key key, bool is_key) {
    CameraPose *pose = &key.pose.camera;
    TextField fields[] = {KEY_FIELDS(key),
                          {"from", &pose->from, .count = 3, .required = !is_key},
                          {"to", &pose->to, .count = 3, .required = !is_key},
                          {"up", &pose->up, .count = 3},
                          {"focal", &pose->focal, FOCAL_RANGE},
                          {"sensor", &pose->sensor, FOCAL_RANGE},
                          {"fov", &pose->field_of_view, FIELD_OF_VIEW_RANGE},
                          {"fstop", &pose->f_stop, F_STOP_RANGE},
                          {"defocus", &pose->defocus_angle, DEFOCUS_ANGLE_RANGE},
                          {"focus", &pose->focus, FOCUS_RANGE},
                          {0}};
    if (!text_fields(&parser->text, 1, fields + (is_key ? 0 : KEY_FIELD_COUNT), parser->error))
        return false;
    if (pose->focal == 0 && pose->field_of_view == 0)
        pose->focal = 50;
    if (!check_camera(parser, pose))
        return false;
    Track *track = &parser->scene->camera;
    if (is_key)
        return parser_add_key(parser, track, key, fields) && settle_earlier_keys(parser, track);
    APPEND(track->keys, track->count, key);
    return true;
}

static bool parse_camera(Parser *parser) {
    if (parser->scene->camera.count)
        return REFUSE(parser, "a second 'camera'; to move the first, put 'key' lines after it");
    parser->subject = SUBJECT_CAMERA;
    parser->has_keys = false;
    return parse_camera_pose(parser, (Key){.frame = 1, .pose.camera = {.up = {0, 1, 0}, .sensor = 36}},
                             false);
}

static bool parse_key(Parser *parser) {
    const Track *camera = &parser->scene->camera;
    if (parser->subject == SUBJECT_CAMERA)
        return parse_camera_pose(parser, camera->keys[camera->count - 1], true);
    if (parser->subject == SUBJECT_MODEL)
        return parse_model_key(parser);
    return REFUSE(parser, "'key' must come straight after the camera or the object that it moves");
}

static bool parse_sky(Parser *parser) {
    Sky *sky = &parser->scene->sky;
    const char *map = NULL;
    float turn = 0;
    TextField fields[] = {{"color", &sky->horizon, COLOR_FIELD(FIELD_LARGEST)},
                          {"zenith", &sky->zenith, COLOR_FIELD(FIELD_LARGEST)},
                          {"nadir", &sky->nadir, COLOR_FIELD(FIELD_LARGEST)},
                          {"map", .word = &map},
                          {"rotate", &turn},
                          {"intensity", &sky->intensity, .maximum = FIELD_LARGEST},
                          {0}};
    if (parser->has_sky)
        return REFUSE(parser, "a second 'sky'; a scene has only one");
    parser->has_sky = true;
    *sky = (Sky){.horizon = {1, 1, 1}, .intensity = 1};
    if (!text_fields(&parser->text, 1, fields, parser->error))
        return false;
    bool has_zenith = text_field_given(fields, "zenith"), has_nadir = text_field_given(fields, "nadir");
    if (map && (has_zenith || has_nadir || text_field_given(fields, "color")))
        return REFUSE(parser, "the sky has both a map and colours; leave out one or the other");
    sky->zenith = has_zenith ? sky->zenith : sky->horizon;
    sky->nadir = has_nadir ? sky->nadir : sky->horizon;
    sky->cosine = cosf(turn * (PI / 180));
    sky->sine = sinf(turn * (PI / 180));
    if (!map)
        return true;
    if (!environment_load(parser_path(parser, map), &sky->map, parser->error))
        return parser_blame_line(parser);
    sky_prepare_sampling(sky);
    return true;
}

static bool parse_lights(Parser *parser) {
    if (parser->text.word_count != 2)
        return REFUSE(parser, "'lights' takes one file's name, in \"quotes\" if it has spaces");
    return lights_read(parser_path(parser, parser->text.words[1]), &parser->scene->lights, parser->error) ||
           parser_blame_line(parser);
}

static bool parse_line(Parser *parser) {
    static const struct {
        const char *keyword;
        bool (*parse)(Parser *parser);
    } statements[] = {{"render", parse_render},
                      {"camera", parse_camera},
                      {"material", parse_material},
                      {"sky", parse_sky},
                      {"lights", parse_lights}};
    static const char *const shape_names[SHAPE_COUNT] = {"sphere", "quad", "box", "mesh"};
    const Text *text = &parser->text;
    if (text_word_is(text, 0, "key"))
        return parse_key(parser);
    if (text_word_is(text, 0, "repeat"))
        return parse_repeat(parser);
    parser->subject = SUBJECT_NONE;
    for (int i = 0; i < COUNT_OF(statements); i++)
        if (text_word_is(text, 0, statements[i].keyword))
            return statements[i].parse(parser);
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
        if (text_word_is(text, 0, shape_names[shape]))
            return parse_model(parser, shape);
    if (lights_line_is_light(text))
        return lights_parse_line(text, &parser->scene->lights, parser->error);
    return REFUSE(parser,
                  "'%s' is unknown; start the line with render, camera, material, sphere, quad, box, "
                  "mesh, key, repeat, sky, lights, point, spot, directional or random",
                  text->words[0]);
}

bool scene_parse(const char *bytes, size_t size, const char *folder, Scene *scene, Error *error) {
    *scene = (Scene){.width = 640, .height = 360, .samples = 64, .depth = 8};
    // In the order of Shape, so that a built-in shape is its own mesh's index.
    APPEND(scene->meshes, scene->mesh_count, (Mesh){0});
    APPEND(scene->meshes, scene->mesh_count, mesh_quad());
    APPEND(scene->meshes, scene->mesh_count, mesh_box());
    Parser parser = {.folder = folder, .scene = scene, .error = error};
    bool ok = text_open(&parser.text, bytes, size, error);
    while (ok && text_next_line(&parser.text))
        ok = parse_line(&parser);
    parser_forget_names(&parser);
    text_close(&parser.text);
    return ok && (scene->camera.count ||
                  error_set(error, "has no camera; add a line such as 'camera from 0 1 5 to 0 1 0'"));
}

bool scene_read(const char *path, Scene *scene, Error *error) {
    *scene = (Scene){0};
    bool piped = strcmp(path, "-") == 0;
    const char *slash = strrchr(path, '/');
    char *folder = string_format("%.*s", slash ? (int)(slash + 1 - path) : 0, path), *bytes = NULL;
    size_t size = 0;
    bool ok = file_read(piped ? "/dev/stdin" : path, MOST_FILE_BYTES, &bytes, &size, error) &&
              scene_parse(bytes, size, folder, scene, error);
    memory_free(bytes);
    memory_free(folder);
    return ok || error_prefix(error, piped ? "standard input" : path);
}

void scene_free(Scene *scene) {
    for (int i = 0; i < scene->mesh_count; i++)
        mesh_free(&scene->meshes[i]);
    for (int i = 0; i < scene->model_count; i++)
        memory_free(scene->models[i].track.keys);
    for (int i = 0; i < scene->file_count; i++)
        memory_free(scene->files[i]);
    memory_free(scene->meshes);
    memory_free(scene->models);
    memory_free(scene->objects);
    memory_free(scene->files);
    memory_free(scene->camera.keys);
    frame_list_free(&scene->frames);
    lights_free(&scene->lights);
    sky_free(&scene->sky);
}
