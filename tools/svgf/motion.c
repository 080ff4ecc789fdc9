#include "motion.h"

#include "motion/check.h"
#include "motion/field.h"
#include "motion_match.h"

Trail trail_new(const Inputs *inputs, const Settings *settings) {
    Trail trail = {.viewpoint = viewpoint_of(&inputs->camera, inputs->color.part)};
    if (settings->reach[FORWARD] || !inputs->motion[BACKWARD].part)
        trail.forward = vectors_read(&inputs->motion[FORWARD], inputs->window, &settings->vectors);
    return trail;
}

void trail_free(Trail *trail) {
    vectors_free(&trail->forward);
}

// Absent if the vectors are missing, all 0, or fit the frames in no convention.
static Plane field_from_vectors(Vectors vectors, const Guides *from, const Guides *to, const Inputs *inputs,
                                const VectorSettings *settings) {
    if (!vectors.axes[0].pixels ||
        !vectors_check(&vectors, from, to, inputs->color.part->display_window, settings, inputs->origin))
        return (Plane){0};
    bool moves;
    Plane field = SIMD(motion_from_vectors)(&vectors, &moves);
    if (!moves && !settings->trust)
        plane_free(&field);
    return field;
}

// For frames without usable vectors.
static Plane field_from_frames(const Snapshot *earlier, const Trail *trail, const Snapshot *later,
                               const Inputs *inputs) {
    Viewpoint viewpoint = viewpoint_of(&inputs->camera, inputs->color.part);
    Guides before = snapshot_guides(earlier), after = snapshot_guides(later);
    CameraMove move;
    if (camera_move(&viewpoint, &trail->viewpoint, &move))
        return SIMD(motion_from_cameras)(&later->nearness, after.window, &move);
    if (motion_is_absent(&after, &before))
        return plane_filled(later->width, later->height, BORDER, 0);
    verbose("%s: no motion vectors, or empty ones; matching the frames instead", inputs->origin);
    return SIMD(motion_match)(later, earlier);
}

void motion_link(Snapshot *earlier, const Trail *trail, Snapshot *later, const Inputs *inputs,
                 const Settings *settings) {
    Plane *backward = &later->motion[BACKWARD], *forward = &earlier->motion[FORWARD];
    Guides before = snapshot_guides(earlier), after = snapshot_guides(later);
    Vectors vectors = vectors_read(&inputs->motion[BACKWARD], inputs->window, &settings->vectors);
    *backward = field_from_vectors(vectors, &after, &before, inputs, &settings->vectors);
    vectors_free(&vectors);
    *forward = field_from_vectors(trail->forward, &before, &after, inputs, &settings->vectors);

    if (!backward->pixels)
        *backward = forward->pixels
                        ? SIMD(motion_reverse)(after.window, &later->motion[FORWARD], before.window, forward)
                        : field_from_frames(earlier, trail, later, inputs);
    bool cut = motion_crosses_cut(&after, backward, &before);
    if (cut) {
        verbose("%s: a cut", inputs->origin);
        plane_free(backward);
    }
    if (cut || !settings->reach[FORWARD])
        plane_free(forward);
    else if (!forward->pixels)
        *forward = SIMD(motion_reverse)(before.window, &earlier->motion[BACKWARD], after.window, backward);
}
