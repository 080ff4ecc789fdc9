#include "scene.h"

#include <math.h>

#include "color/temperature.h"
#include "exposure.h"
#include "renderers/camera.h"
#include "renderers/color_space.h"

#define D65_KELVIN 6504
#define MOST_STOPS 60 // keeps the gain times any clamped light within a float

// A multipart file may describe itself in its first part only.
static bool find_space(const Frame *frame, const Part *part, ColorSpace *space, Error *error) {
    bool known = color_space_find(&part->attributes, space, error);
    return known && !space->attribute ? color_space_find(&frame->parts[0]->attributes, space, error) : known;
}

static SceneSpace space_of_primaries(Primaries primaries) {
    return (SceneSpace){NULL, color_matrix_diagonal(1, 1, 1), primaries};
}

static SceneSpace space_of_config(const Settings *settings, const Frame *frame, const OcioSpace *space) {
    verbose("%s: colour space: the config's '%s'", frame->origin, space->name);
    if (space->curve && settings->options.auto_exposure)
        fail("%s: --auto-exposure needs linear light, which '%s' is not", frame->origin, space->name);
    return (SceneSpace){space->curve, space->matrix, settings->pipeline->primaries};
}

// NULL where the header describes a space that the config has no name for.
static const OcioSpace *find_in_config(const Settings *settings, const ColorSpace *space, bool known) {
    const OcioSpace *named = space->name ? ocio_space(settings->pipeline, space->name) : NULL;
    bool is_unstated = !space->attribute && (known || space->display_encoded);
    return !named && is_unstated ? ocio_space(settings->pipeline, OCIO_WORKING_SPACE) : named;
}

SceneSpace scene_space(const Settings *settings, const Job *job, const Frame *frame, const Part *part) {
    if (settings->config_space)
        return space_of_config(settings, frame, settings->config_space);
    if (settings->input_space)
        return space_of_primaries(*settings->input_space);
    ColorSpace space;
    Error error;
    bool known = find_space(frame, part, &space, &error);
    if (space.display_encoded && !option_was_given(&job->arguments, "again"))
        fail("%s: its header says that it is already tone mapped; give --again to do so once more",
             frame->origin);
    const OcioSpace *of_config = settings->pipeline ? find_in_config(settings, &space, known) : NULL;
    if (of_config)
        return space_of_config(settings, frame, of_config);
    if (settings->pipeline && known && !settings->pipeline->knows_primaries)
        fail("%s: nothing tells which space of %s its %s attribute means; name it with --input-space",
             frame->origin, settings->pipeline->path, space.attribute);
    // A LUT that takes the pixels as they are needs no name for them.
    if (!known && settings->target_space && !space.display_encoded)
        fail("%s: %s; if the pixels are linear, name their space with --input-space", frame->origin,
             error.message);
    if (space.dissenter)
        WARNING_ONCE("%s: %s and %s name different colour spaces; using the first (--input-space overrides)",
                     frame->origin, space.attribute, space.dissenter);
    verbose("%s: colour space: %s", frame->origin,
            space.attribute ? space.attribute : "not stated, so Rec.709");
    return space_of_primaries(space.primaries);
}

// The option's value, else that of EXR's standard attribute, else the fallback.
static double camera_value(const Frame *frame, const Part *part, double given, const char *attribute,
                           const char *option, double fallback) {
    if (!isnan(given))
        return given;
    double value;
    if (!attributes_number(&part->attributes, attribute, &value) &&
        !attributes_number(&frame->parts[0]->attributes, attribute, &value))
        value = fallback;
    if (!(value > 0 && isfinite(value)))
        fail("%s: the header has no usable %s attribute for the camera's exposure; give --%s", frame->origin,
             attribute, option);
    return value;
}

double scene_camera_stops(const Settings *settings, const Frame *frame, const Part *part) {
    if (!settings->uses_camera)
        return 0;
    double f_number =
        isnan(settings->options.f_number) ? camera_read(frame, part).fstop : settings->options.f_number;
    if (isnan(f_number))
        fail("%s: the header has no usable aperture attribute for the camera's exposure; give --fstop",
             frame->origin);
    double seconds = camera_value(frame, part, settings->shutter_seconds, "expTime", "shutter", NAN);
    return exposure_from_camera(f_number, seconds,
                                camera_value(frame, part, settings->options.iso, "isoSpeed", "iso", 100));
}

// In Rec.709, whose white every space's neutral has been adapted to.
static ColorMatrix white_balance(double kelvin, double tint) {
    ColorMatrix to_xyz = primaries_to_xyz(&primaries_rec709);
    ColorMatrix adapt = white_adaptation(temperature_white(kelvin, tint), temperature_white(D65_KELVIN, 0));
    return color_matrix_product(color_matrix_inverse(to_xyz), color_matrix_product(adapt, to_xyz));
}

ColorMatrix scene_matrix(const Settings *settings, const SceneSpace *space, double stops) {
    const Primaries *primaries = &space->primaries;
    const Options *options = &settings->options;
    const Primaries *target = settings->target_space ? settings->target_space : primaries;
    ColorMatrix matrix = primaries_conversion(primaries, target);
    if (options->kelvin != D65_KELVIN || options->tint != 0) {
        matrix = color_matrix_product(white_balance(options->kelvin, options->tint),
                                      primaries_conversion(primaries, &primaries_rec709));
        matrix = color_matrix_product(primaries_conversion(&primaries_rec709, target), matrix);
    }
    float gain = exp2f(clamp_float((float)stops, -MOST_STOPS, MOST_STOPS));
    return color_matrix_product(color_matrix_diagonal(gain, gain, gain),
                                color_matrix_product(matrix, space->matrix));
}
