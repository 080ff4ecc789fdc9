#include <float.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "focus_area.h"
#include "shot.h"

static double known_or(double value, double otherwise) {
    return isnan(value) ? otherwise : value;
}

// Keys, then the option. NAN leaves it to the header.
static double chosen(const Shot *shot, const Take *take, KeyTrack track, double option) {
    const Key *first = shot->keys.tracks[track];
    if (first && !take->frame->numbered && first->frame > 1)
        WARNING_ONCE(
            "%s has no frame numbers, so --keys counts its frames from 1; name the input as a pattern "
            "such as shot.####.exr",
            take->frame->origin);
    return known_or(keys_value(&shot->keys, track, take->frame->number), option);
}

// Blender's default camera fits its sensor to the frame's longer side.
static double default_sensor(const Camera *camera, const Part *part) {
    double shape = (double)part->display_window.width * part_pixel_aspect(part) / part->display_window.height;
    bool fitted = camera->renderer && strcmp(camera->renderer, "Blender") == 0 && shape < 1;
    return DEFAULT_SENSOR * (fitted ? shape : 1);
}

Camera shot_camera(const Shot *shot, const Take *take) {
    const Settings *settings = shot->settings;
    // A beauty pass that went through a compositor may have lost the header that its depth file still has.
    const Frame *beside = take->frame->companions[ROLE_DEPTH];
    Camera camera = camera_read(take->frame, take->part);
    if (beside && !camera.renderer && isnan(camera.focal) && isnan(camera.fstop) &&
        isnan(camera.focus_meters))
        camera = camera_read(beside, take->depth.part);
    double focal = chosen(shot, take, KEY_FOCAL, settings->focal);
    // Where the header has only the angle of view, the focal length that the user knows gives the sensor.
    double spread = 2 * tan(camera.field_of_view * M_PI / 360);
    camera.sensor =
        known_or(settings->sensor,
                 known_or(camera.sensor, known_or(focal * spread, default_sensor(&camera, take->part))));
    camera.focal = known_or(focal, known_or(camera.focal, camera.sensor / spread));
    camera.field_of_view = NAN; // the focal length and sensor now say it
    camera.fstop = known_or(chosen(shot, take, KEY_FSTOP, settings->fstop), camera.fstop);
    if (settings->units >= 0) {
        camera.meters_per_unit = meters_per_unit[settings->units];
        camera.focus = known_or(camera.focus_meters / camera.meters_per_unit, camera.focus);
    }
    camera.focus = known_or(chosen(shot, take, KEY_FOCUS, settings->focus), camera.focus);
    return camera;
}

static double measure_focus(Shot *shot, const Take *take, const DepthSource *source) {
    const double *at = shot->settings->focus_at.values;
    Box pixel = {(int)floor(at[0]), (int)floor(at[1]), 1, 1};
    Box known = box_union(take->part->display_window, take->part->data_window);
    if (!box_contains(known, pixel))
        fail("%s: --focus-at %d,%d lies outside the frame, which runs from %d,%d to %d,%d",
             take->frame->origin, pixel.x, pixel.y, known.x, known.y, known.x + known.width - 1,
             known.y + known.height - 1);
    double inverse = focus_area_inverse_depth(source, known, pixel.x, pixel.y);
    return 1 / fabs(follow(&shot->focus[take->view], shot->settings->smooth, take->frame->number, inverse));
}

// Each stop less light opens the aperture by one stop, which divides the f-number by the root of two.
static double measure_fstop(Shot *shot, const Take *take, double fstop) {
    const Settings *settings = shot->settings;
    Layer color = role_required(take->frame, shot->roles, ROLE_COLOR);
    Box seen = box_intersection(color.part->data_window, color.part->display_window);
    double stops = known_or(meter_luminance(color.channels, seen) - log2(settings->metered_grey), 0);
    // Clamped before it is smoothed, so that one black frame does not hold the aperture open.
    const double *range = settings->fstop_range.values;
    stops = fmin(fmax(stops, 2 * log2(fmin(range[0] / fstop, 1))), 2 * log2(fmax(range[1] / fstop, 1)));
    return fstop * exp2(follow(&shot->light[take->view], settings->smooth, take->frame->number, stops) / 2);
}

static void require_values(const Take *take, const Lens *lens) {
    const struct {
        double value;
        const char *name, *option;
    } needs[] = {{lens->focal, "focal length", "--focal"},
                 {lens->fstop, "f-stop", "--fstop"},
                 {lens->focus, "focus distance", "--focus (or --focus-at)"},
                 {lens->meters_per_unit, "scene unit", "--units"}};
    char *names = NULL, *options = NULL;
    for (int index = 0; index < COUNT_OF(needs); index++)
        if (isnan(needs[index].value)) {
            string_append(&names, "%s%s", names ? ", " : "", needs[index].name);
            string_append(&options, "%s%s", options ? ", " : "", needs[index].option);
        }
    if (names)
        fail("%s: %s%s header gives no %s; give %s", take->frame->origin,
             take->camera.renderer ? take->camera.renderer : "the", take->camera.renderer ? "'s" : "", names,
             options);
}

static Lens choose_lens(Shot *shot, const Take *take, const DepthSource *source) {
    const Settings *settings = shot->settings;
    const Camera *camera = &take->camera;
    Lens lens = {camera->focal, camera->fstop,           camera->sensor,
                 camera->focus, camera->meters_per_unit, settings->formula == FORMULA_TEXTBOOK};
    if (settings->focus_at.count)
        lens.focus = measure_focus(shot, take, source);
    if (isnan(lens.meters_per_unit)) // then only the unit is missing, if the header has the focus in metres
        lens.focus = known_or(lens.focus, camera->focus_meters);
    require_values(take, &lens);
    if (settings->auto_aperture)
        lens.fstop = measure_fstop(shot, take, lens.fstop);
    if (lens.film_moves && lens.focus * lens.meters_per_unit * 1000 <= lens.focal)
        fail("%s: a %g mm lens cannot focus as near as %g mm; check --focus and --units", take->frame->origin,
             lens.focal, lens.focus * lens.meters_per_unit * 1000);
    verbose("%s: %g mm, f/%g, %g mm sensor, focus %g, %g m per unit", take->frame->origin, lens.focal,
            lens.fstop, lens.sensor, lens.focus, lens.meters_per_unit);
    return lens;
}

RadiusCurve shot_curve(Shot *shot, const Take *take, const DepthSource *source) {
    const Settings *settings = shot->settings;
    float most = (float)known_or(settings->max_radius, FLT_MAX);
    RadiusCurve curve = {.by_ranges = settings->ranges.count > 0,
                         .has_weapon = settings->weapon_range.count > 0,
                         .least = settings->side == SIDE_FAR ? 0 : -most,
                         .greatest = settings->side == SIDE_NEAR ? 0 : most};
    const double *ranges = settings->ranges.values, *weapon = settings->weapon_range.values;
    if (curve.by_ranges) {
        curve.near = ramp_new(ranges[1], ranges[0], known_or(settings->near_radius, 0), -1);
        curve.far = ramp_new(ranges[2], ranges[3], known_or(settings->far_radius, 0), 1);
    } else {
        if (!shot->layer)
            shot->lenses[take->view] = choose_lens(shot, take, source);
        Lens lens = shot->lenses[take->view];
        curve.gain = (float)lens_blur_gain(&lens, take->part->display_window.width);
        curve.inverse_focus = 1 / (float)lens.focus;
    }
    if (curve.has_weapon)
        curve.weapon = ramp_new(weapon[1], weapon[0], settings->weapon_radius, -1);
    if (settings->weapon_mask)
        curve.weapon_mask = take_channel(shot, take, "weapon-mask", settings->weapon_mask);
    return curve;
}
