#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/threads.h"
#include "cli/job.h"
#include "output/output_file.h"
#include "remap.h"
#include "sequence/pattern.h"
#include "shading/harmonics.h"

static struct {
    int from, to, size;
    double roughness;
    bool irradiance, harmonics;
} given;

static const Option options[] = {
    {"from", NULL, "the input's layout, if not what its header or proportions say", .choice = &given.from,
     .choices = layout_names},
    {"to", NULL, "the output's layout, if not the input's", .choice = &given.to, .choices = layout_names},
    {"size", "N", "the output's width in pixels; by default it keeps the input's detail",
     .integer = &given.size, .minimum = 1, .maximum = LIMIT_SIDE},
    {"irradiance", NULL, "blur to the colour of a white matte surface that faces each way",
     .flag = &given.irradiance},
    {"roughness", "R", "blur to the reflection in a GGX surface, from 0 (a mirror) to 1",
     .number = &given.roughness, .maximum = 1},
    {"harmonics", NULL, "write nine spherical-harmonic coefficients as JSON, in place of a map",
     .flag = &given.harmonics},
    {0},
};

static const Tool tool = {
    .name = "envmap",
    .summary = "convert and prefilter environment maps",
    .description =
        "Converts among latitude-longitude (2N x N), cube (N x 6N), mirror sphere (N x N) and dual "
        "paraboloid (N x 2N) maps. The first two are OpenEXR's layouts, and carry its envmap attribute. "
        "+Y is up.\n\n"
        "Every output pixel is the mean of the light that it covers, so a small sun keeps its power.",
    .examples = "envmap --to cube --size 512 sky.exr -o cube.exr\n"
                "envmap --from sphere --to latlong ball.exr -o sky.exr\n"
                "envmap --irradiance --size 64 sky.exr -o diffuse.exr\n"
                "envmap --roughness 0.3 sky.exr -o glossy.exr\n"
                "envmap --harmonics sky.exr",
    .tables = {options},
    .writes_text = &given.harmonics,
    .working_bytes_per_pixel = sizeof(Texel),
};

static void check_options(const Job *job) {
    if (given.irradiance && !isnan(given.roughness))
        fail_usage("--irradiance and --roughness are two different blurs; give one");
    if (given.harmonics && (given.irradiance || !isnan(given.roughness) || given.to >= 0 || given.size))
        fail_usage("--harmonics writes no map, so --to, --size, --irradiance and --roughness do not apply; "
                   "drop them");
    const char *extension = strrchr(job->output, '.');
    if (given.harmonics &&
        (pattern_is_sequence(job->output) || (extension && strcasecmp(extension, ".exr") == 0)))
        fail_usage("%s: --harmonics writes one text file, with a line for each frame; name it .json",
                   job->output);
    if (isnan(given.roughness))
        given.roughness = given.irradiance; // the widest GGX lobe is the cosine
}

static StoredEnvironment locate(const Frame *frame, const Part *part) {
    StoredEnvironment stored;
    Error error;
    if (!environment_locate(part, given.from, &stored, &error))
        fail("%s: %s", frame->origin, error.message);
    return stored;
}

static EnvironmentShape output_shape(const Frame *frame, EnvironmentShape input) {
    static const int widths_around[LAYOUT_COUNT] = {1, 4, 2, 2}; // of the map, that go round the horizon
    EnvironmentLayout layout = given.to < 0 ? input.layout : (EnvironmentLayout)given.to;
    int width =
        given.size ? given.size : divide_up(input.width * widths_around[input.layout], widths_around[layout]);
    EnvironmentShape shape = layout == input.layout && !given.size ? input : shape_of_width(layout, width);
    if (max_int(shape.width, shape.height) > LIMIT_SIDE)
        fail("%s: a %s map would be %dx%d, past the limit of %d a side; give a smaller --size", frame->origin,
             layout_names[layout], shape.width, shape.height, LIMIT_SIDE);
    Error error;
    double texels = (double)input.width * input.height + 2.0 * shape.width * shape.height;
    if (!memory_admits(frame_size(frame) + texels * sizeof(Texel), "a map of this --size", &error))
        fail("%s: %s", frame->origin, error.message);
    return shape;
}

static void convert_frame(Job *job, Frame *frame) {
    double start = seconds_now();
    Layer color = {0};
    Error error;
    role_find(frame, &job->roles, ROLE_COLOR, &color, &error); // with several colours, their names suffice
    EnvironmentShape shape = output_shape(frame, locate(frame, frame->parts[0]).shape);
    int filtered = 0;
    for (int index = 0; index < frame->part_count; index++) {
        Part *part = frame->parts[index];
        StoredEnvironment stored = locate(frame, part);
        filtered += remap_part(part, &stored, part == color.part ? color.channels : (Channel *[4]){0}, shape,
                               (float)given.roughness);
    }
    if (!filtered && given.roughness > 0)
        fail("%s: no colour channels to blur; exrprobe lists what it has", frame->origin);
    step_done("convert", &start);
}

static void append_harmonics(Job *job, const Frame *frame, char **json) {
    Layer color = role_required(frame, &job->roles, ROLE_COLOR);
    StoredEnvironment stored = locate(frame, color.part);
    Environment map = environment_read(&stored, color.channels, HARMONICS_PITCH);
    PatchTree tree = patch_tree_new(&map, HARMONICS_PITCH);
    Harmonics harmonics = harmonics_of(&tree);
    patch_tree_free(&tree);
    environment_free(&map);

    string_append(json, "{\"frame\": %d, \"harmonics\": [", frame->number);
    for (int index = 0; index < HARMONIC_COUNT; index++) {
        const float *rgb = harmonics.coefficients[index];
        string_append(json, "%s[%.6g, %.6g, %.6g]", index ? ", " : "", rgb[0], rgb[1], rgb[2]);
    }
    string_append(json, "]}\n");
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    check_options(job);
    char *json = NULL;
    for (Frame *frame; (frame = job_read(job));) {
        if (given.harmonics && !job_ticket(job, frame)->preroll)
            append_harmonics(job, frame, &json);
        else if (!given.harmonics && job_wants(job, frame))
            convert_frame(job, frame);
        job_write(job, frame);
    }
    if (json)
        output_file_save(job->output, json, strlen(json));
    memory_free(json);
    return job_finish(job);
}
