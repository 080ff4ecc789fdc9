#include <math.h>

#include "cli/motion_options.h"
#include "learned/weights.h"
#include "memory_need.h"
#include "queue.h"

static struct {
    int preset, past, future, passes, samples, depth_type;
    double strength, most_waiting;
    TextList aovs;
    bool no_antialias, no_split, debug;
    double color_blend, moments_blend, antialias_blend, sigma_depth, sigma_normal, sigma_luminance;
    double depth_tolerance, normal_tolerance, position_tolerance;
    int young_history, variance_radius, feedback_pass;
} given = {.past = -1, .future = -1, .passes = -1};

static const Option options[] = {
    {"preset", NULL, "best uses past and future frames; fast only past ones; paper is SVGF as published",
     "best", .choice = &given.preset, .choices = (const char *const[]){"best", "fast", "paper", NULL}},
    {"aov", "LAYERS", "more layers to denoise, joined by commas, or all for every light pass",
     .texts = &given.aovs},
    {"past", "N", "earlier frames to use (best 5, fast 4)", .integer = &given.past, .maximum = MOST_REACH},
    {"future", "N", "later frames to use (best 5, fast 0)", .integer = &given.future, .maximum = MOST_REACH},
    {"most-waiting", "MB",
     "waiting frames, and the passes of --aov, each go to temporary files if they exceed this", "256",
     .number = &given.most_waiting, .maximum = 1e9, .no_history = true},
    {"passes", "N", "a-trous passes; fewer keep the filter narrower (best 5, fast 4, paper 5)",
     .integer = &given.passes, .maximum = 6},
    {"strength", "X", "best and fast: above 1 is smoother, below 1 keeps more detail and more noise", "1",
     .number = &given.strength, .maximum = 100},
    {"samples", "N",
     "samples per pixel, which set how much may change (from the header, or judged from each frame)",
     .integer = &given.samples, .minimum = 1, .maximum = 1 << 20},
    {"no-antialias", NULL, "leave edges and alpha as they were sampled", .flag = &given.no_antialias},
    {"no-split", NULL, "paper: filter the colour whole, though the file has light passes",
     .flag = &given.no_split},
    {"depth-type", NULL, "what the depth channel measures (as the renderer writes it)",
     .choice = &given.depth_type, .choices = (const char *const[]){"planar", "distance", "inverse", NULL}},
    {"debug", NULL, "add the channels svgf.variance and svgf.history", .flag = &given.debug},
    {0}};

static const Option paper_options[] = {
    {"color-blend", "X", "paper: the new frame's least share of the light's history", "0.2",
     .number = &given.color_blend, .maximum = 1},
    {"moments-blend", "X", "paper: the same for the luminance moments", "0.2", .number = &given.moments_blend,
     .maximum = 1},
    {"antialias-blend", "X", "paper: the same for temporal antialiasing", "0.2",
     .number = &given.antialias_blend, .maximum = 1},
    {"sigma-depth", "X", "paper: tolerance of the depth weight", "1", .number = &given.sigma_depth,
     .maximum = 1e6},
    {"sigma-normal", "X", "paper: exponent of the normal weight", "128", .number = &given.sigma_normal,
     .maximum = 1e4},
    {"sigma-luminance", "X", "paper: tolerance of the luminance weight, in standard deviations", "4",
     .number = &given.sigma_luminance, .maximum = 1e6},
    {"young-history", "N", "paper: with fewer frames of history, variance is estimated spatially", "4",
     .integer = &given.young_history, .maximum = 64},
    {"variance-radius", "PX", "paper: the radius of that estimate", "3", .integer = &given.variance_radius,
     .minimum = 1, .maximum = 8},
    {"feedback-pass", "N", "paper: the pass whose result becomes history; 0 is the unfiltered light", "1",
     .integer = &given.feedback_pass, .maximum = 6},
    {"depth-tolerance", "X", "paper: history is dropped if its depth differs by more than this fraction",
     "0.1", .number = &given.depth_tolerance, .maximum = 1e6},
    {"normal-tolerance", "DEG", "paper: or its normal by more than this angle", "25",
     .number = &given.normal_tolerance, .maximum = 180},
    {"position-tolerance", "X", "paper: or its position by more than this fraction of the depth", "0.05",
     .number = &given.position_tolerance, .maximum = 1e6},
    {0}};

// The paper's filter splits the light by its passes.
static ChannelReads reads(const RoleChoices *roles) {
    (void)roles;
    return (ChannelReads){.only = given.preset != PRESET_PAPER && !given.aovs.count && !given.debug};
}

static Tool tool = {
    .name = "svgf",
    .summary = "denoise a path-traced shot or still, at any number of samples",
    .description =
        "Follows each pixel through the nearby frames, averages them, and smooths what noise is left. Two small "
        "networks set the weights. It needs only the colour, and does better with albedo, normals, motion vectors, "
        "depth and object ids. Alpha and the layers named with --aov get the very same weights, so light passes "
        "still add up to the picture."
        "\n\n"
        "Motion vectors are checked against the frames. Without them, motion comes from the camera matrices "
        "in the header, or from matching the frames. Cuts, changing light, repeated noise and the number of "
        "samples are detected."
        "\n\n"
        "With --frames, the neighbours on disk are read too, so chunks of best and fast equal the whole shot.",
    .examples = "svgf noisy.####.exr -o clean.####.exr\n"
                "svgf noisy.####.exr --aov all --frames 1011-1020 -o clean.####.exr\n"
                "svgf --preset fast noisy.####.exr | tonemap -o preview.####.png",
    .tables = {options, motion_options, paper_options},
    .roles = ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_DEPTH) | ROLE_BIT(ROLE_NORMAL) | ROLE_BIT(ROLE_ALBEDO) |
             ROLE_BIT(ROLE_MOTION) | ROLE_BIT(ROLE_FORWARD_MOTION) | ROLE_BIT(ROLE_ID) |
             ROLE_BIT(ROLE_POSITION) | ROLE_BIT(ROLE_DIRECT),
    .reads = reads,
    .traits = TOOL_STEPS_BY_LAYER,
    .step = STEP_DENOISE,
};

static PaperSettings paper_settings(void) {
    return (PaperSettings){.color_blend = (float)given.color_blend,
                           .moments_blend = (float)given.moments_blend,
                           .antialias_blend = (float)given.antialias_blend,
                           .sigma_depth = (float)given.sigma_depth,
                           .sigma_normal = (float)given.sigma_normal,
                           .sigma_luminance = (float)given.sigma_luminance,
                           .young_history = given.young_history,
                           .variance_radius = given.variance_radius,
                           .feedback_pass = given.feedback_pass,
                           .depth_tolerance = (float)given.depth_tolerance,
                           .normal_cosine = cosf((float)given.normal_tolerance * PI / 180),
                           .position_tolerance = (float)given.position_tolerance};
}

static void refuse_unused(const Arguments *arguments) {
    static const char *const windowed[] = {"past", "future", "strength", "samples", "aov"};
    for (const Option *option = paper_options; option->name && given.preset != PRESET_PAPER; option++)
        if (option_was_given(arguments, option->name))
            fail_usage("--%s belongs to --preset paper; add that, or leave it out", option->name);
    for (int index = 0; index < COUNT_OF(windowed) && given.preset == PRESET_PAPER; index++)
        if (option_was_given(arguments, windowed[index]))
            fail_usage("--%s has no meaning for --preset paper; leave it out", windowed[index]);
}

static Settings settings_from_options(void) {
    static const struct {
        int past, future, passes;
    } presets[] = {[PRESET_BEST] = {5, 5, 5}, [PRESET_FAST] = {4, 0, 4}, [PRESET_PAPER] = {1, 0, 5}};
    return (Settings){.preset = (Preset)given.preset,
                      .reach = {given.past < 0 ? presets[given.preset].past : given.past,
                                given.future < 0 ? presets[given.preset].future : given.future},
                      .passes = given.passes < 0 ? presets[given.preset].passes : given.passes,
                      .strength = (float)given.strength,
                      .split_light = !given.no_split,
                      .antialias = !given.no_antialias,
                      .samples = given.samples,
                      .depth_type = given.depth_type,
                      .vectors = vector_settings_from_options(),
                      .most_waiting_bytes = given.most_waiting * 1e6,
                      .aovs = given.aovs.items,
                      .aov_count = given.aovs.count,
                      .debug = given.debug,
                      .paper = paper_settings()};
}

static Settings settings;

static double working_bytes(const Frame *header, Box window) {
    return memory_needed(&settings, header, window);
}

int main(int argc, char **argv) {
    tool.built_in = weights_name();
    Job *job = job_start(&tool, argc, argv);
    refuse_unused(&job->arguments);
    settings = settings_from_options();
    // The paper's history never ends, but keeps under a thousandth of a frame that is 32 old.
    job->reach = (Reach){given.preset == PRESET_PAPER ? 32 : max_int(settings.reach[BACKWARD], 1),
                         settings.reach[FORWARD]};
    job->source_options.working_bytes = working_bytes;
    queue_run(job, &settings);
    return job_finish(job);
}
