#include "settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "renderers/color_space.h"

static const Primaries *parse_space(const char *option, const char *name) {
    const Primaries *primaries = name ? color_space_named(name) : NULL;
    if (name && !primaries)
        fail_usage("--%s: '%s' is no known linear space; use rec709, acescg, aces2065-1, rec2020 or p3",
                   option, name);
    return primaries;
}

static double parse_shutter(const char *text) {
    if (!text)
        return NAN;
    char *end;
    double seconds = strtod(text, &end);
    if (*end == '/')
        seconds /= strtod(end + 1, &end);
    if (*end || !(seconds > 0) || !isfinite(seconds))
        fail_usage("--shutter: '%s' is no time in seconds; write it as 1/50 or 0.02", text);
    return seconds;
}

static void parse_background(const char *text, float color[3]) {
    const char *numbers = strcmp(text, "black") == 0 ? "0" : strcmp(text, "white") == 0 ? "1" : text;
    char *copy = string_copy(numbers), *rest = copy;
    int count = 0;
    double value;
    while (rest && count < 3 && parse_number(strsep(&rest, ","), &value) && value >= 0 && value <= 1)
        color[count++] = (float)value;
    bool is_grey = count == 1 && !strchr(numbers, ','), is_color = count == 3 && !rest;
    memory_free(copy);
    if (!is_grey && !is_color)
        fail_usage("--background: '%s' is no colour; give black, white, none, a grey or R,G,B, from 0 to 1",
                   text);
    if (is_grey)
        color[1] = color[2] = color[0];
}

static void choose_alpha(Settings *settings, const Job *job) {
    const char *background = settings->options.background;
    bool is_png = job->format == FORMAT_PNG;
    if (!background)
        background = is_png && strcmp(job->output, "-") == 0 ? "black" : "none";
    if (strcmp(background, "none") == 0) {
        settings->alpha = is_png ? ALPHA_STRAIGHT : ALPHA_PREMULTIPLIED;
    } else {
        settings->alpha = ALPHA_FLATTENED;
        parse_background(background, settings->background);
    }
}

static void load_lut(const char *path, Cube *lut) {
    char *bytes = NULL;
    size_t size;
    Error error;
    bool good =
        file_read(path, CUBE_MOST_BYTES, &bytes, &size, &error) && cube_parse(bytes, size, lut, &error);
    memory_free(bytes);
    if (!good)
        fail("%s: %s", path, error.message);
}

static void require(bool condition, const char *message) {
    if (!condition)
        fail_usage("%s", message);
}

static void check_combinations(const Settings *settings, const Job *job, Operator operator_kind) {
    const Options *options = &settings->options;
    bool is_pq = settings->display == DISPLAY_PQ;
    require(
        !settings->pipeline || !(option_was_given(&job->arguments, "operator") ||
                                 option_was_given(&job->arguments, "peak") || options->lut_space),
        "an OpenColorIO view takes the place of --operator, --peak and --lut-space; give one or the other");
    require(isnan(options->white) || operator_kind == OPERATOR_REINHARD || operator_kind == OPERATOR_HABLE,
            "--white needs --operator reinhard or hable");
    require(is_pq || !option_was_given(&job->arguments, "peak"), "--peak needs --display pq");
    require(!is_pq || settings->bits == 16, "8 bits are too few for --display pq; leave out --bits");
    require(!options->lut_space || operator_kind == OPERATOR_NONE,
            "--lut-space needs --lut, without --operator");
    require(!options->auto_exposure || !settings->uses_camera,
            "--auto-exposure would undo the camera's exposure; give one or the other");
    require(options->auto_exposure || !option_was_given(&job->arguments, "adaptation"),
            "--adaptation needs --auto-exposure");
    require(!options->range.count || job->roles.layer, "--range needs --layer");
    require(!options->range.count || (float)options->range.values[0] != (float)options->range.values[1],
            "--range needs two different values");
    if (job->format != FORMAT_PNG && (options->dither || options->bits >= 0))
        warning("--bits and --dither change PNG output only; for that, give -o NAME.png or --format png");
}

// The config's own names come first.
static void choose_input_space(Settings *settings, Job *job) {
    const char *name = settings->options.input_space;
    OcioPipeline *pipeline = settings->pipeline;
    if (!pipeline || !name) {
        settings->input_space = parse_space("input-space", name);
        return;
    }
    settings->config_space = ocio_space(pipeline, name);
    if (settings->config_space && settings->config_space->curve)
        ocio_note_files(settings->config_space->curve, job);
    else if (!settings->config_space &&
             !(pipeline->knows_primaries && (settings->input_space = color_space_named(name))))
        ocio_refuse_name(pipeline, OCIO_SPACE, NULL, name);
}

static void choose_display(Settings *settings, const Job *job) {
    settings->display = settings->options.display;
    if (!settings->pipeline || option_was_given(&job->arguments, "display"))
        return;
    settings->is_untagged = settings->pipeline->display == DISPLAY_COUNT;
    if (settings->is_untagged)
        verbose("the output has no colour tags, since this display is unknown; --display sets them");
    else
        settings->display = settings->pipeline->display;
}

Settings *settings_new(const Options *options, Job *job) {
    Settings *settings = NEW(Settings);
    settings->options = *options;
    OcioPipeline *pipeline = settings->pipeline = ocio_pipeline_new(&options->ocio, job);
    choose_display(settings, job);
    bool is_pq = settings->display == DISPLAY_PQ;
    bool lut_alone = options->lut && !option_was_given(&job->arguments, "operator");
    Operator operator_kind = lut_alone || pipeline ? OPERATOR_NONE : (Operator)options->operator_kind;
    settings->bits = options->bits >= 0 ? 8 << options->bits : is_pq ? 16 : 8;
    settings->uses_camera =
        options->camera_exposure || options->shutter || !isnan(options->f_number) || !isnan(options->iso);
    settings->shutter_seconds = parse_shutter(options->shutter);
    choose_input_space(settings, job);
    const Primaries *lut_space = parse_space("lut-space", options->lut_space);
    choose_alpha(settings, job);
    check_combinations(settings, job, operator_kind);

    if (options->lut)
        load_lut(options->lut, &settings->lut);
    settings->transform = transform_new((TransformSettings){
        .operator_kind = operator_kind,
        .display = settings->display,
        .peak = is_pq ? (float)options->peak_nits / SDR_WHITE_NITS : 1,
        .white = isnan(options->white) ? 0 : (float)options->white,
        .lut = options->lut ? &settings->lut : NULL,
        .view = pipeline ? pipeline->view : NULL,
    });
    settings->target_space = pipeline    ? &pipeline->primaries
                             : lut_alone ? lut_space
                                         : settings->transform->input;
    return settings;
}

void settings_free(Settings *settings) {
    ocio_pipeline_free(settings->pipeline);
    cube_free(&settings->lut);
    memory_free(settings->transform);
    memory_free(settings);
}
