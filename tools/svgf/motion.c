#include "motion.h"

#include <math.h>

#include "capture.h"
#include "motion/check.h"
#include "motion/field.h"
#include "motion/flow.h"

Departure departure_new(const Inputs *inputs, const Settings *settings) {
    Departure departure = {.viewpoint = viewpoint_of(&inputs->camera, inputs->color.part)};
    if (settings->reach[FORWARD] || !inputs->motion[BACKWARD].part)
        departure.forward = vectors_read(&inputs->motion[FORWARD], inputs->window, &settings->vectors);
    if (inputs->depth.part)
        departure.nearness = SIMD(nearness_capture)(inputs);
    return departure;
}

void departure_free(Departure *departure) {
    vectors_free(&departure->forward);
    plane_free(&departure->nearness);
}

// Absent if the vectors are missing, all 0, or fit the frames in no convention.
static Plane field_from_vectors(Vectors vectors, const Guides *from, const Guides *to, const Inputs *inputs,
                                const VectorSettings *settings, int step, bool one_seed) {
    // Renderers give one frame's motion, however many they skip.
    for (int axis = 0; axis < 2; axis++)
        vectors.scale[axis] *= (float)step;
    if (!vectors.axes[0].pixels)
        return (Plane){0};
    Box display = inputs->color.part->display_window;
    // Noise that stays on its pixels makes less motion seem to fit better, so then that is no evidence.
    float factor[2] = {1, 1};
    if (one_seed && !settings->trust)
        motion_best_factor(&vectors, from, to, display, factor);
    if (fabsf(factor[0]) >= 1 && !vectors_check(&vectors, from, to, display, settings, inputs->origin))
        return (Plane){0};
    bool moves;
    Plane field = SIMD(motion_from_vectors)(&vectors, &moves);
    if (!moves && !settings->trust)
        plane_free(&field);
    return field;
}

// Absent without depth and both cameras.
static Plane field_from_cameras(const Departure *from, Box window, const Departure *to) {
    CameraMove move;
    return from->nearness.pixels && camera_move(&from->viewpoint, &to->viewpoint, &move)
               ? SIMD(motion_from_cameras)(&from->nearness, window, &move)
               : (Plane){0};
}

// Makes the fields that are absent, and corrects the others.
static void follow_flow(Snapshot *earlier, Snapshot *later, const Settings *settings) {
    FlowPicture before = {SIMD(snapshot_appearance)(earlier, later->exposure), earlier->window};
    FlowPicture after = {SIMD(snapshot_appearance)(later, later->exposure), later->window};
    SIMD(flow_prepare)(&before);
    SIMD(flow_prepare)(&after);
    // Aliased frames fit best a whole number of pixels apart, wherever they truly lie.
    float tolerance = 0.25f + 1.5f * max_float(earlier->aliasing, later->aliasing);
    SIMD(flow_correct)(&after, &before, tolerance, &later->motion[BACKWARD]);
    if (settings->reach[FORWARD])
        SIMD(flow_correct)(&before, &after, tolerance, &earlier->motion[FORWARD]);
    plane_free(&before.words);
    plane_free(&after.words);
}

void motion_link(Snapshot *earlier, const Departure *departure, Snapshot *later, const Departure *arrival,
                 const Inputs *inputs, const Settings *settings, int step) {
    Plane *backward = &later->motion[BACKWARD], *forward = &earlier->motion[FORWARD];
    Guides before = snapshot_guides(earlier), after = snapshot_guides(later);
    Vectors vectors = vectors_read(&inputs->motion[BACKWARD], inputs->window, &settings->vectors);
    *backward =
        field_from_vectors(vectors, &after, &before, inputs, &settings->vectors, step, later->repeats_noise);
    vectors_free(&vectors);
    *forward = field_from_vectors(departure->forward, &before, &after, inputs, &settings->vectors, step,
                                  later->repeats_noise);

    if (!backward->pixels)
        *backward = forward->pixels
                        ? SIMD(motion_reverse)(after.window, &later->motion[FORWARD], before.window, forward)
                        : field_from_cameras(arrival, after.window, departure);
    if (!settings->reach[FORWARD])
        plane_free(forward);
    else if (!forward->pixels && backward->pixels)
        *forward = SIMD(motion_reverse)(before.window, &earlier->motion[BACKWARD], after.window, backward);
    bool learned = settings->preset != PRESET_PAPER;
    if (learned && backward->pixels && arrival->nearness.pixels)
        SIMD(motion_follow_outlines)(&arrival->nearness, backward);
    if (learned && forward->pixels && departure->nearness.pixels)
        SIMD(motion_follow_outlines)(&departure->nearness, forward);
    if (!learned && !backward->pixels && motion_is_absent(&after, &before))
        *backward = plane_filled(after.window.width, after.window.height, 1, 0);
    if (!backward->pixels)
        verbose("%s: no motion vectors, or empty ones; matching the frames instead", inputs->origin);
    if (!backward->pixels || (learned && !settings->vectors.trust))
        follow_flow(earlier, later, settings);
    if (motion_crosses_cut(&after, backward, &before)) {
        verbose("%s: a cut", inputs->origin);
        plane_free(backward);
        plane_free(forward);
    }
}
