#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/threads.h"
#include "cli/depth_options.h"
#include "cli/job.h"
#include "heat_map.h"
#include "job/environment_file.h"
#include "lighting.h"
#include "optics/filtered_depth.h"
#include "passes.h"
#include "sequence/pattern.h"

static struct {
    TextList lights;
    const char *environment, *heat_map;
    double environment_intensity, environment_rotation;
    int method, brdf;
    bool add;
    PassOptions passes;
} given;

static const char *const method_names[] = {"classic", "prepass", "tiled", "clustered", "exhaustive", NULL};
static const char *const brdf_names[] = {"lambert", "phong", "blinn", "cook-torrance", "ggx", "ward", NULL};
static const char *const up_names[] = {"y", "z", NULL};

static const Option options[] = {
    {"lights", "FILE", "point, spot and directional lights; may be repeated, or be a frame pattern",
     .texts = &given.lights, .is_file = true},
    {"env", "FILE", "an environment map, which lights the surfaces and fills the sky",
     .text = &given.environment, .is_file = true},
    {"env-intensity", "GAIN", "multiplies the environment", "1", .number = &given.environment_intensity,
     .maximum = 1e9},
    {"env-rotation", "DEG", "turns the environment anticlockwise, seen from above", "0",
     .number = &given.environment_rotation},
    {"method", NULL, "how lights find their pixels; exhaustive runs every light on every pixel", "clustered",
     .choice = &given.method, .choices = method_names},
    {"brdf", NULL, "the reflection model", "ggx", .choice = &given.brdf, .choices = brdf_names},
    {"default-roughness", "R", "for a frame with no roughness pass", "0.5", .number = &given.passes.roughness,
     .maximum = 1},
    {"default-metalness", "M", "for a frame with no metalness pass", "0", .number = &given.passes.metalness,
     .maximum = 1},
    {"add", NULL, "add the light to the frame's colour instead of replacing it", .flag = &given.add},
    {"heatmap", "FILE.png", "also draw how many lights each tile or cluster holds", .text = &given.heat_map,
     .is_output = true, .no_history = true},
    {"eye", "X,Y,Z", "where the camera is, in place of the header's", .numbers = &given.passes.view.eye,
     .count = 3, .minimum = -1e9, .maximum = 1e9},
    {"look-at", "X,Y,Z", "the point in the middle of its view", .numbers = &given.passes.view.look_at,
     .count = 3, .minimum = -1e9, .maximum = 1e9},
    {"rotation", "X,Y,Z", "or its XYZ Euler angles in degrees, as Blender shows them",
     .numbers = &given.passes.view.rotation, .count = 3},
    {"up", NULL, "the world's vertical axis; z for Blender's frames, else y", .choice = &given.passes.view.up,
     .choices = up_names},
    {"fov", "DEG", "field of view across the frame's width", .number = &given.passes.view.field_of_view,
     .minimum = 0.001, .maximum = 179},
    {"focal", "MM", "or the focal length", .number = &given.passes.view.focal, .minimum = 0.01,
     .maximum = 1e6},
    {"sensor", "MM", "sensor width; the header's, else 36", .number = &given.passes.view.sensor,
     .minimum = 0.01, .maximum = 1e6},
    {"depth-type", NULL, "what depth measures, if not the renderer's usual",
     .choice = &given.passes.depth_type, .choices = depth_type_names},
    {"clip", "NEAR,FAR", "the distances that 0 and 1 stand for in ndc and remapped depth",
     .numbers = &given.passes.clip, .count = 2, .maximum = INFINITY},
    {0},
};

static const Tool tool = {
    .name = "deferred",
    .summary = "light a G-buffer with many lights and an environment",
    .description =
        "Replaces a frame's colour with the light that its surfaces reflect. It needs normals, albedo, a "
        "position or depth pass, and the camera, from the header or from --eye. Nothing casts shadows.\n\n"
        "A lights file has one light a line, in world space:\n\n"
        "point at X Y Z range D [color R G B] [intensity I]\n\n"
        "spot at X Y Z direction X Y Z range D angle DEG [blend 0..1] [color R G B] [intensity I]\n\n"
        "directional direction X Y Z [color R G B] [intensity I]\n\n"
        "random count N from X Y Z to X Y Z range D [seed S] [spots 0..1] [intensity I]",
    .examples =
        "lenstrace hall.scene --pinhole | deferred --lights hall-4096.lights | tonemap -o hall.png\n"
        "deferred --env sky.exr --brdf cook-torrance shot.####.exr -o lit.####.exr\n"
        "deferred --add --lights rim.lights --eye 7,-7,5 --rotation 64,0,47 --focal 50 cycles.exr -o lit.exr",
    .tables = {options},
    .roles = ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_DEPTH) | ROLE_BIT(ROLE_NORMAL) | ROLE_BIT(ROLE_ALBEDO) |
             ROLE_BIT(ROLE_POSITION) | ROLE_BIT(ROLE_ROUGHNESS) | ROLE_BIT(ROLE_METALNESS),
    .step = STEP_RELIGHT,
    .working_bytes_per_pixel = 10, // a new colour, and the heat map
};

typedef struct {
    Lights lights;
    ImageLight *image_light;
    int heat_maps; // drawn so far
} Scene;

static void check_options(void) {
    if (!given.lights.count && !given.environment)
        fail_usage("nothing to light the frame with; give --lights or --env");
    depth_options_check(given.passes.depth_type, &given.passes.clip);
    const char *extension = given.heat_map ? strrchr(given.heat_map, '.') : ".png";
    if (!extension || strcasecmp(extension, ".png") != 0)
        fail_usage("%s: the heat map is a picture of its own; name it .png", given.heat_map);
    view_options_check(&given.passes.view);
    given.passes.draws_background = given.environment && !given.add;
}

static void read_lights(Scene *scene, int frame_number) {
    bool animated = false;
    for (int index = 0; index < given.lights.count; index++)
        animated |= pattern_is_sequence(given.lights.items[index]);
    if (scene->lights.count && !animated)
        return;
    lights_free(&scene->lights);
    for (int index = 0; index < given.lights.count; index++) {
        char *path = pattern_path(given.lights.items[index], frame_number);
        Error error;
        if (!lights_read(path, &scene->lights, &error))
            fail("%s", error.message);
        memory_free(path);
    }
}

static ImageLight *read_environment(void) {
    Environment map;
    Error error;
    if (!environment_load(given.environment, &map, &error))
        fail("%s", error.message);
    return image_light_new(map, (Brdf)given.brdf, (float)given.environment_intensity);
}

static void save_heat_map(const Job *job, Scene *scene, const Frame *frame, const Plane *light_counts) {
    if (!pattern_is_sequence(given.heat_map) && (scene->heat_maps++ || job_ticket(job, frame)->more_follow))
        fail("%s: one name for several heat maps; put #### in it, or pick one with --frames and --view",
             given.heat_map);
    char *path = pattern_path(given.heat_map, frame->number);
    heat_map_save(light_counts, path);
    memory_free(path);
}

static void light_frame(Job *job, Frame *frame, void *state) {
    Scene *scene = state;
    double start = seconds_now();
    GBuffer gbuffer = passes_find(frame, &job->roles, &given.passes);
    Channel mended = {0};
    if (gbuffer.depth && !gbuffer.position.channels[0] && gbuffer.depth_encoding.type != DEPTH_NDC)
        gbuffer.depth = depth_mend(gbuffer.depth, gbuffer.old_color[3], gbuffer.window, false, &mended);
    read_lights(scene, frame->number);
    if (scene->image_light) {
        scene->image_light->axes = view_environment_axes(&gbuffer.view, given.environment_rotation);
        image_light_prepare(scene->image_light, gbuffer.roughness.channel, gbuffer.roughness.otherwise);
    }
    step_done("prepare lights", &start);

    Plane light_counts = {0};
    if (given.heat_map && !job_ticket(job, frame)->preroll)
        light_counts = plane_new(gbuffer.window.width, gbuffer.window.height, 0);
    Lighting lighting = {(Method)given.method, (Brdf)given.brdf, &scene->lights, scene->image_light,
                         given.add};
    light_gbuffer(&lighting, &gbuffer, light_counts.pixels ? &light_counts : NULL);
    step_done("light", &start);

    if (light_counts.pixels)
        save_heat_map(job, scene, frame, &light_counts);
    plane_free(&light_counts);
    memory_free(mended.storage);
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    check_options();
    Scene scene = {.image_light = given.environment ? read_environment() : NULL};
    int status = job_run(job, light_frame, &scene);
    lights_free(&scene.lights);
    image_light_free(scene.image_light);
    return status;
}
