// coc: adds the signed radius of each pixel's circle of confusion, for the defocus tools to blur by.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/threads.h"
#include "cli/job.h"
#include "deep_radius.h"
#include "preview.h"
#include "renderers/layer_names.h"
#include "see_through.h"
#include "sequence/pattern.h"
#include "shot.h"

static Settings settings;

#define CHOICES(...)                                                                                         \
    (const char *const[]) {                                                                                  \
        __VA_ARGS__, NULL                                                                                    \
    }

// clang-format off
static const Option options[] = {
    {"focal", "MM", "focal length; like every lens value, from the header unless given",
     .number = &settings.focal, .minimum = 0.001, .maximum = 1e6},
    {"fstop", "N", "f-number", .number = &settings.fstop, .minimum = 0.001, .maximum = 1e6},
    {"sensor", "MM", "width of the sensor, across the display window; else from the header, or 36",
     .number = &settings.sensor, .minimum = 0.001, .maximum = 1e6},
    {"focus", "DIST", "distance that is in focus, in scene units, or inf",
     .number = &settings.focus, .minimum = 1e-6, .maximum = INFINITY},
    {"focus-at", "X,Y", "focus on the surface at this pixel in every frame; Y counts down from the top",
     .numbers = &settings.focus_at, .count = 2, .minimum = -LIMIT_COORDINATE, .maximum = LIMIT_COORDINATE},
    {"keys", "FILE", "rows of frame, focus, f-stop and focal length, typed or from a spreadsheet; what it keys overrides those options",
     .text = &settings.keys, .is_file = true},
    {"units", NULL, "the scene's unit of length; m, unless the header shows a renderer with another or none",
     .choice = &settings.units, .choices = unit_names},
    {"formula", NULL, "the thin lens as renderers have it, or the textbook's, which moves out to focus", "renderer",
     .choice = &settings.formula, .choices = CHOICES("renderer", "textbook")},
    {"auto-aperture", NULL, "open the aperture as the scene darkens, and close it as it brightens",
     .flag = &settings.auto_aperture},
    {"metered-grey", "L", "the mean luminance at which --auto-aperture gives the lens's own f-stop", "0.18",
     .number = &settings.metered_grey, .minimum = 1e-6, .maximum = 1e9},
    {"fstop-range", "WIDE,NARROW", "how far --auto-aperture may go", "1,22",
     .numbers = &settings.fstop_range, .count = 2, .minimum = 0.001, .maximum = 1e6},
    {"smooth", "FRAMES", "ease --focus-at and --auto-aperture over this many frames", "0",
     .integer = &settings.smooth, .maximum = MOST_SMOOTHING},
    {"ranges", "A,B,C,D", "in place of a lens: full near blur up to A, sharp from B to C, full far blur from D",
     .numbers = &settings.ranges, .count = 4, .maximum = 1e12},
    {"near-radius", "PX", "radius at A and nearer; without it that side stays sharp",
     .number = &settings.near_radius, .maximum = LIMIT_RADIUS},
    {"far-radius", "PX", "radius at D and farther; without it that side stays sharp",
     .number = &settings.far_radius, .maximum = LIMIT_RADIUS},
    {"side", NULL, "which side of the focus plane to blur", "both",
     .choice = &settings.side, .choices = CHOICES("both", "near", "far")},
    {"max-radius", "PX", "clamp the radius; nothing is clamped without it",
     .number = &settings.max_radius, .maximum = 1e9},
    {"weapon-range", "A,B", "own near range for negative depth and --weapon-mask: full blur up to A, sharp from B",
     .numbers = &settings.weapon_range, .count = 2, .maximum = 1e12},
    {"weapon-radius", "PX", "radius of those pixels at A and nearer",
     .number = &settings.weapon_radius, .maximum = LIMIT_RADIUS},
    {"weapon-mask", "CHANNEL", "pixels above 0.5 here take --weapon-range too", .text = &settings.weapon_mask},
    {"depth-type", NULL, "what the depth channel holds; by default, what its renderer writes",
     .choice = &settings.depth_type, .choices = depth_type_names},
    {"clip", "NEAR,FAR", "the distances that 0 and 1 stand for in ndc and remapped depth; FAR,NEAR if reversed",
     .numbers = &settings.clip, .count = 2, .maximum = INFINITY},
    {"depth-edges", NULL, "whether depth was filtered like colour, which is then undone", "auto",
     .choice = &settings.depth_edges, .choices = CHOICES("auto", "sharp", "antialiased")},
    {"plain-depth", NULL, "blur what is seen through flat glass or in a flat mirror at the depth of that surface",
     .flag = &settings.plain_depth},
    {"matte-depth", "DIST|CHANNEL", "the depth that pixels inside --matte get: a distance, a channel, or focus", "focus",
     .text = &settings.matte_depth},
    {"matte-threshold", "VALUE", "a pixel is inside --matte above this; lower it to catch wisps of hair", "0.5",
     .number = &settings.matte_threshold, .maximum = 1},
    {"matte-scale", "FACTOR", "in place of a depth, multiply the radius by this inside --matte; 0 keeps it sharp",
     .number = &settings.matte_scale, .maximum = 1000},
    {"preview", NULL, "tint the colour: red is near, green is sharp (radius under 0.5) and blue is far",
     .flag = &settings.preview},
    {0}};
// clang-format on

// A matte may name Cryptomatte's objects, which any layer may hold.
static ChannelReads reads(const RoleChoices *roles) {
    return (ChannelReads){.only = !roles->channels[ROLE_MATTE] && !roles->files[ROLE_MATTE],
                          .roles = ROLE_BIT(ROLE_COC),
                          .layers = settings.weapon_mask,
                          .rare_layer = settings.plain_depth ? NULL : "Denoising Depth",
                          .beside_it = "Denoising Normal,DiffCol,Diffuse Color,TransCol,Transmission Color"};
}

static const Tool tool = {
    .name = "coc",
    .summary = "add the circle of confusion to rendered frames",
    .description =
        "Works out from depth how far a lens blurs each pixel, and adds that as the float channel coc: a "
        "radius in pixels, negative in front of the focus plane. dofscatter, dofgather and bokeh blur by "
        "it.\n\n"
        "Lens values come from the options, or else from the frame's header. With --ranges, a curve over "
        "distance takes the lens's place. A depth of 0, infinity or 1e10 is sky.",
    .examples = "coc --focal 50 --fstop 1.4 --focus 0.96 shot.exr | dofscatter -o blurred.exr\n"
                "coc --focal 85 --fstop 2 --focus-at 640,360 --preview shot.exr | tonemap -o zones.png\n"
                "coc --keys pull.txt shot.####.exr | dofgather -o final.####.exr\n"
                "coc --ranges 1,2,5,20 --near-radius 12 --far-radius 6 shot.exr -o with-coc.exr",
    .tables = {options},
    .roles = ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_DEPTH) | ROLE_BIT(ROLE_MATTE),
    .made_roles = ROLE_BIT(ROLE_COC),
    .reads = reads,
    .traits = TOOL_WRITES_DEEP,
};

// A grey picture, or none, has no channels to tint, and gets R, G and B for it.
static void add_preview(const Take *take, const Channel *radius) {
    Layer color = take->color;
    const Channel *grey = color.channels[0];
    for (int slot = 0; slot < 3 && take->color.channels[0] == take->color.channels[1]; slot++) {
        Channel *fresh = part_add_channel(take->part, (const char *[]){"R", "G", "B"}[slot],
                                          grey ? grey->type : PIXEL_HALF);
        for (int y = fresh->window.y; y < fresh->window.y + fresh->window.height; y++)
            if (grey)
                memcpy(channel_row(fresh, y), channel_row(grey, y), fresh->row_bytes);
            else
                memset(channel_row(fresh, y), 0, fresh->row_bytes);
        color.channels[slot] = fresh;
    }
    preview_zones(color.channels, radius);
}

static void store_radius(const Shot *shot, Frame *frame, Take *take, const RadiusCurve *curve,
                         DepthSource *source) {
    shot_add_matte(shot, take, curve, source);
    Channel *radius = role_add_channel(frame, shot->roles, ROLE_COC, take->part);
    if (take->part->deep.starts && !settings.preview)
        deep_radius_fill(source, curve, take->part, radius);
    else
        radius_fill(source, curve, radius);
    frame_free(take->named_matte);
    if (settings.preview)
        add_preview(take, radius);
}

static Plane look_through_glass(const Shot *shot, const Take *take, const Channel *depth) {
    const Camera *camera = &take->camera;
    Projection projection;
    Lens lens = {camera->focal, settings.ranges.count ? NAN : camera->fstop, camera->sensor, INFINITY,
                 camera->meters_per_unit};
    if (!camera_projection(camera, take->part, &projection))
        return (Plane){0};
    return see_through_depth(take->frame, shot->roles, depth, &projection,
                             (float)lens_blur_gain(&lens, take->part->display_window.width));
}

// Without `wanted` it only measures, for the frames that follow.
static void add_radius(Shot *shot, Frame *frame, int view, bool wanted) {
    double start = seconds_now();
    Take take = {frame, view, role_optional(frame, shot->roles, ROLE_COLOR),
                 role_true_depth(frame, shot->roles)};
    take.part = take.color.part                 ? take.color.part
                : frame->companions[ROLE_DEPTH] ? frame->parts[0]
                                                : take.depth.part;
    take.camera = shot_camera(shot, &take);
    DepthSource source = shot_depth(shot, &take);
    if (!settings.plain_depth && !take.part->deep.starts && source.encoding.type == DEPTH_PLANAR)
        source.seen = look_through_glass(shot, &take, source.depth);
    RadiusCurve curve = shot_curve(shot, &take, &source);
    if (wanted)
        store_radius(shot, frame, &take, &curve, &source);
    memory_free(take.unfiltered.storage);
    plane_free(&source.seen);
    step_done("radius", &start);
}

static void process(Job *job, Shot *shot, Frame *frame) {
    bool wanted = job_wants(job, frame);
    char *views[MOST_VIEWS];
    int count = frame_views(frame, views);
    for (int view = 0; view < (job->roles.view ? 1 : count) && (wanted || settings.smooth); view++) {
        job->roles.current_view = job->roles.view ? job->roles.view : views[view];
        add_radius(shot, frame, view, wanted);
    }
    job->roles.current_view = NULL;
    for (int view = 0; view < count; view++)
        memory_free(views[view]);
}

static void prepare(const Job *job, Shot *shot) {
    settings_check(&settings, &job->arguments);
    bool has_matte = job->roles.channels[ROLE_MATTE] || job->roles.files[ROLE_MATTE];
    if (!has_matte && (option_was_given(&job->arguments, "matte-depth") ||
                       option_was_given(&job->arguments, "matte-threshold") ||
                       option_was_given(&job->arguments, "matte-scale")))
        fail_usage("--matte-depth, --matte-threshold and --matte-scale need --matte or --matte-file");
    Error error;
    if (settings.keys && !keys_load(settings.keys, &shot->keys, &error))
        fail("%s", error.message);
    if (settings.focus_at.count && shot->keys.counts[KEY_FOCUS])
        fail_usage("--focus-at contradicts the focus that %s keys; put - in that column", settings.keys);
}

// A chunk of a pattern is judged by the whole shot on disk, and one that comes down a pipe is not judged.
static void check_keys_meet_shot(const Job *job, const Keys *keys, const int seen[2]) {
    const char *input = job->arguments.operand_count ? job->arguments.operands[0] : "-";
    FrameList on_disk = {0};
    if (pattern_is_sequence(input) && pattern_scan(input, &on_disk, &(Error){0}) && on_disk.count)
        keys_check_span(keys, settings.keys, on_disk.numbers[0], on_disk.numbers[on_disk.count - 1]);
    else if (seen[0] <= seen[1])
        keys_check_span(keys, settings.keys, seen[0], seen[1]);
    frame_list_free(&on_disk);
}

int main(int argc, char **argv) {
    static Shot shot;
    Job *job = job_start(&tool, argc, argv);
    shot.settings = &settings;
    shot.roles = &job->roles;
    prepare(job, &shot);
    job->reach.past = settings.smooth;
    Names layers = names_split(job->roles.layer);
    int seen[2] = {LIMIT_FRAME_NUMBER, -LIMIT_FRAME_NUMBER}; // the first and last frame numbers
    for (Frame *frame; (frame = job_read(job));) {
        if (frame->numbered && !job_ticket(job, frame)->is_chunk) {
            seen[0] = min_int(seen[0], frame->number);
            seen[1] = max_int(seen[1], frame->number);
        }
        for (int layer = 0; layer < max_int(layers.count, 1); layer++) {
            job->roles.layer = layers.count ? layers.items[layer] : NULL;
            shot.layer = layer;
            process(job, &shot, frame);
        }
        if (settings.preview)
            frame_drop_samples(frame);
        job_write(job, frame);
    }
    if (settings.keys)
        check_keys_meet_shot(job, &shot.keys, seen);
    keys_free(&shot.keys);
    int status = job_finish(job);
    names_free(&layers);
    return status;
}
