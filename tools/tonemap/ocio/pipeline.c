#include "pipeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "renderers/color_space.h"

void ocio_refuse_name(const OcioPipeline *pipeline, OcioKind kind, const char *display, const char *name) {
    static const char *const options[] = {"input-space", "ocio-display", "ocio-view", "ocio-look"};
    static const char *const nouns[] = {"colour space", "display", "view", "look"};
    char *list = NULL;
    const char *other;
    for (int index = 0; (other = ocio->name(pipeline->config, kind, display, index)); index++)
        string_append(&list, "%s'%s'", index ? ", " : "", other);
    fail_usage("--%s: '%s' is no %s of %s%s, which has %s", options[kind], name, nouns[kind],
               kind == OCIO_VIEW ? "the display " : "", kind == OCIO_VIEW ? display : pipeline->path,
               list ? list : "none");
}

static const char *choose(const OcioPipeline *pipeline, OcioKind kind, const char *display,
                          const char *name) {
    if (!name && !(name = ocio->name(pipeline->config, kind, display, 0)))
        fail("%s: this config has no display with a view", pipeline->path);
    if (!ocio->has(pipeline->config, kind, display, name))
        ocio_refuse_name(pipeline, kind, display, name);
    return name;
}

// Blender's menu calls no look "None". A list, as in "+grade,-neutral", is the library's to check.
static const char *choose_looks(const OcioPipeline *pipeline, const char *looks) {
    if (!looks || ocio->has(pipeline->config, OCIO_LOOK, NULL, looks))
        return looks;
    if (!*looks || strcasecmp(looks, "none") == 0)
        return "";
    if (!strpbrk(looks, ",:|") && !strchr("+-", *looks))
        ocio_refuse_name(pipeline, OCIO_LOOK, NULL, looks);
    return looks;
}

// Reads a matrix off the primaries, and tries it on colours from the shadows to the highlights.
static bool is_matrix(const OcioProcessor *processor, ColorMatrix *matrix) {
    static const float probes[][4] = {
        {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}, {.002f, .001f, .003f}, {.1f, .2f, .3f}, {900, 300, -100}};
    float results[COUNT_OF(probes)][4];
    memcpy(results, probes, sizeof probes);
    ocio->apply(processor, results[0], COUNT_OF(probes));
    for (int entry = 0; entry < 9; entry++)
        matrix->at[entry / 3][entry % 3] = results[entry % 3][entry / 3];
    for (int probe = 3; probe < COUNT_OF(probes); probe++) {
        float expected[3];
        color_matrix_apply(matrix, probes[probe], expected);
        for (int channel = 0; channel < 3; channel++)
            if (!(fabsf(results[probe][channel] - expected[channel]) <= 1e-5f * probes[probe][0]))
                return false;
    }
    return true;
}

const OcioSpace *ocio_space(OcioPipeline *pipeline, const char *name) {
    if (!(name = ocio->space(pipeline->config, name)))
        return NULL;
    for (int index = 0; index < pipeline->space_count; index++)
        if (strcmp(pipeline->spaces[index]->name, name) == 0)
            return pipeline->spaces[index];
    const OcioProcessor *processor = ocio->conversion(pipeline->config, name, OCIO_WORKING_SPACE);
    if (!processor)
        ocio_fail(pipeline->path);
    OcioSpace *space = NEW(OcioSpace);
    space->name = name;
    if (!is_matrix(processor, &space->matrix))
        *space = (OcioSpace){name, processor, color_matrix_diagonal(1, 1, 1)};
    APPEND(pipeline->spaces, pipeline->space_count, space);
    return space;
}

static Chromaticity chromaticity_of(const ColorMatrix *to_xyz, float red, float green, float blue) {
    float xyz[3];
    color_matrix_apply(to_xyz, (float[]){red, green, blue}, xyz);
    float sum = xyz[0] + xyz[1] + xyz[2];
    return (Chromaticity){xyz[0] / sum, xyz[1] / sum};
}

// From a space whose primaries are known, and the config's own matrix between that and scene_linear.
static bool derive_primaries(OcioPipeline *pipeline, const char *name, const Primaries *known) {
    const OcioProcessor *processor =
        known ? ocio->conversion(pipeline->config, OCIO_WORKING_SPACE, name) : NULL;
    ColorMatrix matrix;
    if (!processor || !is_matrix(processor, &matrix))
        return false;
    matrix = color_matrix_product(primaries_conversion(known, &primaries_rec709), matrix);
    matrix = color_matrix_product(primaries_to_xyz(&primaries_rec709), matrix);
    Primaries found = {chromaticity_of(&matrix, 1, 0, 0), chromaticity_of(&matrix, 0, 1, 0),
                       chromaticity_of(&matrix, 0, 0, 1), chromaticity_of(&matrix, 1, 1, 1)};
    if (primaries_valid(&found))
        pipeline->primaries = found;
    return primaries_valid(&found);
}

// A config states no primaries. Its ACES role fixes them, and failing that the names of its spaces may.
static bool find_primaries(OcioPipeline *pipeline, const char *working) {
    if (derive_primaries(pipeline, "aces_interchange", &primaries_ap0) ||
        derive_primaries(pipeline, working, color_space_named(working)))
        return true;
    const char *name;
    for (int index = 0; (name = ocio->name(pipeline->config, OCIO_SPACE, NULL, index)); index++)
        if (derive_primaries(pipeline, name, color_space_named(name)))
            return true;
    return false;
}

// Only whole names count, since a wrong tag is worse than none. The ACES 1 configs have one display, "ACES",
// and name the monitor in the view.
static DisplayKind display_named(const char *display, const char *view) {
    static const char *const names[DISPLAY_COUNT][4] = {
        [DISPLAY_SRGB] = {"sRGB", "sRGB - Display"},
        [DISPLAY_REC1886] = {"Rec.1886", "BT.1886", "Rec.709", "Rec.1886 Rec.709 - Display"},
        [DISPLAY_P3] = {"Display P3", "Display P3 - Display"},
        [DISPLAY_PQ] = {"Rec.2100-PQ", "Rec.2100-PQ - Display"},
    };
    const char *name = strcasecmp(display, "ACES") == 0 ? view : display;
    for (int kind = 0; kind < DISPLAY_COUNT; kind++)
        for (int index = 0; index < COUNT_OF(names[kind]) && names[kind][index]; index++)
            if (strcasecmp(name, names[kind][index]) == 0)
                return kind;
    return DISPLAY_COUNT;
}

void ocio_note_files(const OcioProcessor *processor, Job *job) {
    const char *path;
    for (int index = 0; (path = ocio->file(processor, index)); index++)
        job_note_input(job, path);
}

OcioPipeline *ocio_pipeline_new(const OcioOptions *options, Job *job) {
    if (!options->config && !options->display && !options->view && !options->look && !options->exact)
        return NULL;
    const char *path = options->config ? options->config : getenv("OCIO");
    if (!path || !*path)
        fail_usage("there is no OpenColorIO config; name one with --ocio, or in $OCIO");
    ocio_load();
    OcioPipeline *pipeline = NEW(OcioPipeline);
    *pipeline = (OcioPipeline){path, ocio->open(path), .primaries = primaries_rec709};
    if (!pipeline->config)
        ocio_fail(path);
    const char *working = ocio->space(pipeline->config, OCIO_WORKING_SPACE);
    if (!working)
        fail("%s: this config has no " OCIO_WORKING_SPACE " role; add one that names its working space",
             path);

    const char *display = choose(pipeline, OCIO_DISPLAY, NULL, options->display);
    const char *view = choose(pipeline, OCIO_VIEW, display, options->view);
    const OcioProcessor *processor =
        ocio->view(pipeline->config, working, display, view, choose_looks(pipeline, options->look));
    if (!processor)
        ocio_fail(path);
    pipeline->view = ocio_cache_new(processor, options->exact);
    verbose("%s: from '%s' to the view '%s' of the display '%s'", path, working, view, display);
    pipeline->display = display_named(display, view);
    pipeline->knows_primaries = find_primaries(pipeline, working);

    // The hash covers what no file shows: a built-in config, and variables such as $OCIO_ACTIVE_VIEWS.
    if (strncmp(path, "ocio://", strlen("ocio://")) != 0)
        job_note_input(job, path);
    ocio_note_files(processor, job);
    job_note_setting(job, ocio->hash(processor));
    return pipeline;
}

void ocio_pipeline_free(OcioPipeline *pipeline) {
    if (!pipeline)
        return;
    for (int index = 0; index < pipeline->space_count; index++)
        memory_free(pipeline->spaces[index]);
    memory_free(pipeline->spaces);
    ocio_cache_free(pipeline->view);
    ocio->close(pipeline->config);
    memory_free(pipeline);
}
