#include "base/memory.h"
#include "base/threads.h"
#include "exposure.h"
#include "scene.h"
#include "show.h"

static Options options;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const Option option_table[] = {
    {"operator", .help = "how scene light becomes display light", .initial = "aces2",
     .choice = &options.operator_kind,
     .choices = CHOICES("srgb", "reinhard", "hable", "aces1", "aces2", "agx", "neutral")},
    {"white", "LIGHT", "the white point of reinhard (none by default) and hable (11.2)",
     .number = &options.white, .minimum = 1e-3, .maximum = 1e6},
    {"ocio", "CONFIG",
     "use a view of this OpenColorIO config in place of an operator; with another --ocio option, $OCIO by default",
     .text = &options.ocio.config},
    {"ocio-display", "NAME", "the config's display; by default its first", .text = &options.ocio.display},
    {"ocio-view", "NAME", "the view of that display; by default its first", .text = &options.ocio.view},
    {"ocio-look", "NAME", "a look of the config, or none, in place of the view's own",
     .text = &options.ocio.look},
    {"ocio-exact", .help = "ask the library for every pixel, and never interpolate its results; slower",
     .flag = &options.ocio.exact},
    {"input-space", "NAME",
     "rec709, acescg, aces2065-1, rec2020, p3 or a space of the config; by default from the header, else rec709 or the config's scene_linear",
     .text = &options.input_space},
    {"display", .help = "what the picture is encoded and tagged for; p3 is Display P3 and pq is Rec.2100",
     .initial = "srgb", .choice = &options.display, .choices = CHOICES("srgb", "rec1886", "p3", "pq")},
    {"peak", "NITS", "the peak luminance of a pq display", "1000", .number = &options.peak_nits,
     .minimum = 100, .maximum = 10000},
    {"exposure", "STOPS", "brighten by this much, on top of camera or automatic exposure", "0",
     .number = &options.exposure, .minimum = -40, .maximum = 40},
    {"auto-exposure", .help = "bring each frame to middle grey, from its histogram",
     .flag = &options.auto_exposure},
    {"adaptation", "FRAMES", "how long automatic exposure takes to follow a change", "12",
     .integer = &options.adaptation, .maximum = ADAPTATION_MOST_FRAMES},
    {"camera-exposure", .help = "expose as the header's camera would, for light in candelas per square metre",
     .flag = &options.camera_exposure},
    {"fstop", "N", "expose as a camera at this f-number", .number = &options.f_number, .minimum = 0.1,
     .maximum = 1000},
    {"shutter", "SECONDS", "expose as a camera with this shutter time, such as 1/50",
     .text = &options.shutter},
    {"iso", "SPEED", "expose as a camera of this sensitivity; by default the header's, else 100",
     .number = &options.iso, .minimum = 0.01, .maximum = 1e7},
    {"white-balance", "KELVIN", "make light of this temperature white", "6504", .number = &options.kelvin,
     .minimum = 2000, .maximum = 25000},
    {"tint", "DUV", "how green (or, below 0, magenta) that light is", "0", .number = &options.tint,
     .minimum = -0.02, .maximum = 0.02},
    {"lut", "FILE", "a .cube file that is the whole transform or, with --operator, a look applied after it",
     .text = &options.lut, .is_file = true},
    {"lut-space", "NAME", "the linear space that the LUT expects, if it is not the frame's",
     .text = &options.lut_space},
    {"range", "LOW,HIGH", "the span of values that a data --layer shows; by default from each frame",
     .numbers = &options.range, .count = 2, .minimum = -1e30, .maximum = 1e30},
    {"background", "COLOUR",
     "flatten over black, white, a grey or R,G,B (linear, 0 to 1); none keeps alpha. "
     "By default black for PNG on standard output, else none",
     .text = &options.background},
    {"bits", .help = "depth of a PNG; by default 8, or 16 for pq", .choice = &options.bits,
     .choices = CHOICES("8", "16")},
    {"dither", .help = "hide banding in a PNG under faint noise", .flag = &options.dither},
    {0},
};

static const Tool tool = {
    .name = "tonemap",
    .summary = "turn scene-linear frames into pictures for a display",
    .description =
        "Applies exposure, white balance and a display transform. Writes PNG for -o NAME.png or "
        "--format png, and otherwise EXR with the colour replaced by the display's signal.\n\n"
        "aces1 and aces2 are the Academy's output transforms. agx is Troy Sobotka's original AgX, not "
        "Blender's. "
        "neutral is Khronos PBR Neutral, hable is the Uncharted 2 curve, and srgb only clips and encodes.\n\n"
        "--layer shows any layer or channel, or a role such as depth or normal. Passes that hold no light "
        "are "
        "scaled to be seen, and skip the transform.",
    .examples = "tonemap shot.exr -o shot.png\n"
                "tonemap --operator agx --exposure 1.5 --dither shot.####.exr -o shot.####.png\n"
                "tonemap --input-space acescg --display pq shot.exr -o hdr.png\n"
                "tonemap --ocio config.ocio --ocio-view Filmic shot.exr -o shot.png\n"
                "tonemap --layer depth shot.exr -o depth.png\n"
                "tonemap --format png shot.####.exr | ffmpeg -f image2pipe -framerate 24 -i - daily.mov",
    .tables = {option_table},
    .roles = ROLE_BIT(ROLE_COLOR),
    .reads = reads_only_roles,
    .traits = TOOL_WRITES_PNG,
    .step = STEP_TONE_MAP,
    .working_bytes_per_pixel = 16, // a PNG that does not compress, in bands and joined
};

typedef struct {
    Subject subject;
    SceneSpace space; // of light
} View;

// Both eyes of a stereo EXR are looked up first, since showing one rewrites the header that they may share.
static int find_views(const Settings *settings, const Job *job, const Frame *frame, View views[MOST_VIEWS]) {
    char *names[MOST_VIEWS] = {0};
    int name_count = job->roles.view || job->format == FORMAT_PNG ? 1 : frame_views(frame, names), count = 0;
    for (int index = 0; index < name_count; index++) {
        RoleChoices roles = roles_in_view(&job->roles, names[index]);
        View view = {subject_find(frame, &roles)};
        if (!view.subject.is_data)
            view.space = scene_space(settings, job, frame, view.subject.part);
        if (count == 0 || !subjects_collide(&views[0].subject, &view.subject))
            views[count++] = view;
        memory_free(names[index]);
    }
    return count;
}

static double automatic_stops(Adaptation *adaptation, const Frame *frame, const View *view) {
    if (!options.auto_exposure || view->subject.is_data)
        return 0;
    ColorMatrix to_xyz = color_matrix_product(primaries_to_xyz(&view->space.primaries), view->space.matrix);
    double reading = exposure_meter(view->subject.channels, view->subject.visible, to_xyz.at[1]);
    double stops = adaptation_follow(adaptation, frame->number, reading);
    verbose("%s: automatic exposure: %+.2f stops", frame->origin, stops);
    return stops;
}

// Frames that are not wanted are still metered, so that chunks and resumed jobs match the whole shot.
static void tone_map(const Settings *settings, Adaptation *adaptation, Job *job, Frame *frame) {
    View views[MOST_VIEWS] = {0};
    int count = find_views(settings, job, frame, views);
    double stops = options.exposure + automatic_stops(adaptation, frame, &views[0]);
    if (!job_wants(job, frame))
        return;
    for (const View *view = views; view < views + count; view++) {
        if (view->subject.is_data) {
            show_data(settings, job, &view->subject, frame);
            continue;
        }
        double total = stops + scene_camera_stops(settings, frame, view->subject.part);
        show_light(settings, job, &view->subject, view->space.curve,
                   scene_matrix(settings, &view->space, total), frame);
    }
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    Settings *settings = settings_new(&options, job);
    Adaptation adaptation = {options.adaptation};
    job->reach.past = options.auto_exposure ? options.adaptation : 0;
    for (Frame *frame; (frame = job_read(job));) {
        double start = seconds_now();
        tone_map(settings, &adaptation, job, frame);
        step_done("tone map", &start);
        job_write(job, frame);
    }
    settings_free(settings);
    return job_finish(job);
}
