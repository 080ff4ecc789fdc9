#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/threads.h"
#include "cli/aperture_options.h"
#include "cli/job.h"
#include "cli/shutter_options.h"
#include "deep.h"
#include "lenstrace/trace/sampler.h"
#include "passes.h"
#include "renderers/camera.h"

enum { PREVIEW_SAMPLES = 4, PREVIEW_DEPTH = 4, PREVIEW_WIDTH = 480 };
enum { MOST_MOMENTS = 512 }; // at which the scene is built while the shutter is open

static struct {
    NumberList size;
    int samples, depth, method, seed;
    bool pinhole, preview, all_float, deep;
    const char *passes;
    double focal, sensor, field_of_view, f_stop, defocus_angle, focus;
} given = {.depth = -1};

static const Option options[] = {
    {"size", "WxH", "of the frame; by default the scene's", .numbers = &given.size, .count = 2, .minimum = 1,
     .maximum = LIMIT_SIDE},
    {"spp", "N", "samples per pixel; by default the scene's", .integer = &given.samples, .minimum = 1,
     .maximum = LIMIT_SAMPLES},
    {"bounces", "N", "the most on a path, where 1 is direct light only; by default the scene's depth",
     .integer = &given.depth, .maximum = LIMIT_DEPTH},
    {"preview", NULL,
     "a quick look: at most 480 pixels wide, 4 samples and 4 bounces, unless those are given",
     .flag = &given.preview},
    {"pinhole", NULL, "render everything sharp, and keep the lens in the header for coc",
     .flag = &given.pinhole},
    {"method", NULL, "sample the lens afresh in each pixel, or average pinhole views shifted over it", "lens",
     .choice = &given.method, .choices = (const char *const[]){"lens", "accumulate", NULL}},
    {"seed", "N", "picks the noise, which also changes from frame to frame", "0", .integer = &given.seed,
     .maximum = INT_MAX},
    {"passes", "LIST",
     "what to write: color, depth, normal, albedo, position, motion, forward-motion, id, "
     "roughness, metalness, direct, indirect",
     "all", .text = &given.passes},
    {"deep", NULL,
     "write a deep frame, with a sample for each surface in a pixel; it has no passes but color, depth, albedo, id, direct and indirect",
     .flag = &given.deep},
    {"float", NULL, "write as 32-bit floats what would be half", .flag = &given.all_float},
    {"focal", "MM", "focal length, in place of the scene's", .number = &given.focal, FOCAL_RANGE},
    {"sensor", "MM", "sensor width, in place of the scene's", .number = &given.sensor, FOCAL_RANGE},
    {"fov", "DEG", "vertical field of view, in place of a focal length", .number = &given.field_of_view,
     FIELD_OF_VIEW_RANGE},
    {"fstop", "N", "f-number, in place of the scene's", .number = &given.f_stop, F_STOP_RANGE},
    {"defocus", "DEG", "the aperture's angle as seen from the focus distance, in place of an f-number",
     .number = &given.defocus_angle, DEFOCUS_ANGLE_RANGE},
    {"focus", "DIST", "focus distance in metres, in place of the scene's", .number = &given.focus,
     FOCUS_RANGE},
    {0}};

static const Tool tool = {
    .name = "lenstrace",
    .summary = "path-trace a scene file through a thin lens",
    .operands = "[SCENE] [-o OUTPUT]",
    .description =
        "Renders the ground truth that the other tools are measured against: depth of field from rays "
        "through "
        "a real aperture. Each frame carries a full G-buffer, and the lens and camera matrices in its "
        "header.\n\n"
        "With --pinhole the same frame comes out sharp, ready for svgf, deferred, coc and the defocus tools. "
        "With --shutter it has motion blur. "
        "docs/lenstrace.md describes the scene file, which is read from standard input when none is named.",
    .examples = "lenstrace data/scenes/spheres.scene -o reference.exr\n"
                "lenstrace data/scenes/spheres.scene --pinhole | coc | dofscatter -o blurred.exr\n"
                "lenstrace data/scenes/pawns.scene --preview --blades 6 | tonemap -o look.png\n"
                "lenstrace data/scenes/pawns.scene --pinhole --spp 1 --frames 1-48 -o noisy.####.exr",
    .tables = {options, shutter_options, aperture_options},
    .traits = TOOL_NO_INPUT | TOOL_WRITES_DEEP};

static void check_usage(void) {
    if (!isnan(given.focal) && !isnan(given.field_of_view))
        fail_usage("--focal and --fov both set the field of view; keep one");
    if (!isnan(given.f_stop) && !isnan(given.defocus_angle))
        fail_usage("--fstop and --defocus both set the aperture; keep one");
    for (int i = 0; i < given.size.count; i++)
        if (given.size.values[i] != floor(given.size.values[i]))
            fail_usage("--size has %g pixels; give whole numbers", given.size.values[i]);
}

// Of two ways to say one thing, giving either clears the other.
static void override_either(float *first, double given_first, float *second, double given_second) {
    if (isnan(given_first) && isnan(given_second))
        return;
    *first = isnan(given_first) ? 0 : (float)given_first;
    *second = isnan(given_second) ? 0 : (float)given_second;
}

static void apply_options(Scene *scene) {
    if (given.preview) {
        int shrink = divide_up(scene->width, PREVIEW_WIDTH);
        scene->width = divide_up(scene->width, shrink);
        scene->height = divide_up(scene->height, shrink);
        scene->samples = min_int(scene->samples, PREVIEW_SAMPLES);
        scene->depth = min_int(scene->depth, PREVIEW_DEPTH);
    }
    if (given.size.count) {
        scene->width = (int)given.size.values[0];
        scene->height = (int)given.size.values[1];
    }
    scene->samples = given.samples ? given.samples : scene->samples;
    scene->depth = given.depth >= 0 ? given.depth : scene->depth;
    for (int i = 0; i < scene->camera.count; i++) {
        CameraPose *pose = &scene->camera.keys[i].pose.camera;
        override_either(&pose->focal, given.focal, &pose->field_of_view, given.field_of_view);
        override_either(&pose->f_stop, given.f_stop, &pose->defocus_angle, given.defocus_angle);
        pose->sensor = isnan(given.sensor) ? pose->sensor : (float)given.sensor;
        pose->focus = isnan(given.focus) ? pose->focus : (float)given.focus;
    }
}

static Scene read_scene(Job *job) {
    const char *path = job->arguments.operand_count ? job->arguments.operands[0] : "-";
    bool piped = strcmp(path, "-") == 0;
    if (piped && isatty(STDIN_FILENO))
        fail_usage("no scene; name a scene file, such as data/scenes/spheres.scene");
    if (piped && option_was_given(&job->arguments, "skip-existing"))
        fail_usage("--skip-existing cannot tell whether standard input has changed; name the scene file");
    Scene scene;
    Error error;
    if (!scene_read(path, &scene, &error))
        fail("%s", error.message);
    for (int i = 0; i < scene.file_count; i++)
        job_note_input(job, scene.files[i]);
    apply_options(&scene);
    return scene;
}

static void write_camera(Part *part, const LensView *view) {
    const Basis *axes = &view->axes;
    Vector3 origin = basis_to_local(axes, vector3_negate(view->position));
    Matrix4 world_to_camera = {{{axes->x.x, axes->y.x, axes->z.x, 0},
                                {axes->x.y, axes->y.y, axes->z.y, 0},
                                {axes->x.z, axes->y.z, axes->z.z, 0},
                                {origin.x, origin.y, origin.z, 1}}};
    camera_write(part, &view->lens, &world_to_camera);
}

static void report_progress(void *job, double fraction) {
    job_progress(job, fraction);
}

static bool is_defocused(const Scene *scene, int frame) {
    CameraPose pose = track_pose(&scene->camera, frame).camera;
    return !given.pinhole && (pose.f_stop > 0 || pose.defocus_angle > 0);
}

// Moves the world to that time. The caller frees the emitters.
static void set_time(World *world, double time, Emitters *emitters, Exposure *exposure) {
    const Scene *scene = world->scene;
    world_set_frame(world, time);
    *emitters = emitters_new(world);
    for (int i = 0; i < FRAMES_IN_VIEW; i++) {
        CameraPose pose = track_pose(&scene->camera, frame_in_view(time, i)).camera;
        if (!lens_view_new(&pose, scene->width, scene->height, &exposure->views[i]))
            fail("in frame %.12g the camera passes through the point that it looks at; key 'to' as well",
                 frame_in_view(time, i));
    }
}

// The samples are shared out between evenly spaced moments. The caller frees the film.
static Sums *expose_over_time(Job *job, const Frame *frame, World *world, Shutter shutter,
                              Exposure exposure) {
    Box window = frame->parts[0]->data_window;
    Sums *film = NEW_ARRAY(Sums, (size_t)window.width * window.height);
    int64_t samples = exposure.samples, moments = min_int(exposure.samples, MOST_MOMENTS);
    Emitters emitters;
    exposure.emitters = &emitters;
    for (int moment = 0; moment < moments; moment++) {
        exposure.first_sample = (int)(samples * moment / moments);
        exposure.samples = (int)(samples * (moment + 1) / moments) - exposure.first_sample;
        double amount = (exposure.first_sample + exposure.samples / 2.0) / (double)samples;
        set_time(world, frame->number + (double)mix_float(shutter.open, shutter.close, (float)amount),
                 &emitters, &exposure);
        film_expose(&exposure, window, film);
        emitters_free(&emitters);
        job_progress(job, amount);
    }
    return film;
}

static void ignore_progress(void *job, double fraction) {
    (void)job;
    (void)fraction;
}

static void render_frame(Job *job, Frame *frame, World *world, const Aperture *aperture, Shutter shutter,
                         unsigned roles) {
    double start = seconds_now();
    Emitters emitters;
    Exposure exposure = {world, &emitters, .method = given.method, .samples = world->scene->samples,
                         .seed = seed_with(seed_with(0, (uint32_t)given.seed), (uint32_t)frame->number)};
    if (is_defocused(world->scene, frame->number))
        exposure.aperture = aperture;
    Sums *film = shutter.open < shutter.close ? expose_over_time(job, frame, world, shutter, exposure) : NULL;
    set_time(world, frame->number, &emitters, &exposure);
    write_camera(frame->parts[0], &exposure.views[THIS_FRAME]);
    attributes_set_int(&frame->parts[0]->attributes, SAMPLES_ATTRIBUTE, exposure.samples);
    step_done(film ? "expose" : "build", &start);
    if (given.deep)
        deep_render(&exposure, frame->parts[0], roles, given.all_float, report_progress, job);
    else
        passes_render(&exposure, film, frame->parts[0], roles, given.all_float,
                      film ? ignore_progress : report_progress, job);
    step_done("trace", &start);
    emitters_free(&emitters);
    memory_free(film);
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    check_usage();
    Error error;
    unsigned roles;
    if (!passes_parse(given.passes, &roles, &error))
        fail_usage("--passes: %s", error.message);
    Aperture aperture = aperture_from_options();
    Shutter shutter = shutter_from_options(0, SHUTTER_CENTRED);
    bool is_exposed = shutter.open < shutter.close;
    if (given.deep && is_exposed)
        fail_usage("--deep cannot hold what passes a pixel while --shutter is open; keep one");
    if (given.deep && roles & ~DEEP_ROLES && strcmp(given.passes, "all") != 0)
        fail_usage("--deep writes no passes but color, depth, albedo, id, direct and indirect");
    Scene scene = read_scene(job);
    double pixel_bytes = passes_pixel_bytes(roles, given.all_float) + (is_exposed ? (double)sizeof(Sums) : 0);
    if (!memory_admits((double)scene.width * scene.height * pixel_bytes, "a frame of this size", &error))
        fail("%s", error.message);

    World *world = world_new(&scene);
    Box window = {0, 0, scene.width, scene.height};
    Frame *frame;
    for (int index = 0;
         (frame = job_new_frame(job, index, scene.frames.count ? &scene.frames : NULL, window)); index++) {
        if (is_defocused(&scene, frame->number))
            frame_add_step(frame, STEP_DEFOCUS, "lenstrace without --pinhole");
        if (is_exposed)
            frame_add_step(frame, STEP_MOTION_BLUR, "lenstrace --shutter");
        if (job_wants(job, frame))
            render_frame(job, frame, world, &aperture, shutter, roles);
        job_write(job, frame);
    }
    world_free(world);
    scene_free(&scene);
    aperture_free(&aperture);
    return job_finish(job);
}
