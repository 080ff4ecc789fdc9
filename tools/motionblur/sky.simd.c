#include "sky.h"

#include "motion/field_vector.h"

VECTOR_INLINE void flow_of_sky(const Flow *flow, vfloat x, vfloat y, vfloat shift[2]) {
    const float *terms = flow->terms;
    vfloat spread = terms[ZOOM] + terms[YAW] * x + terms[PITCH] * y;
    shift[0] = terms[PAN_X] + spread * x - terms[ROLL] * y;
    shift[1] = terms[PAN_Y] + spread * y + terms[ROLL] * x;
}

VECTOR_INLINE void sky_path(const Scene *scene, const SkyMotion *motion, vfloat x, vfloat y,
                            vfloat terms[PATH_TERMS]) {
    Box window = scene->window;
    if (!motion->moves[BACKWARD] && !motion->moves[FORWARD]) {
        x = (x - (float)window.width / 2) / (float)window.width,
        y = (y - (float)window.height / 2) / (float)window.width;
        flow_of_sky(&motion->velocity, x, y, terms + VELOCITY_X);
        flow_of_sky(&motion->bend, x, y, terms + BEND_X);
        return;
    }
    vfloat shifts[DIRECTION_COUNT][2] = {0};
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        if (motion->moves[direction])
            camera_move_shift(motion->moves[direction], x + (float)window.x, y + (float)window.y, vsplat(0),
                              shifts[direction]);
    bool both = motion->moves[BACKWARD] && motion->moves[FORWARD];
    // Rounding in the matrices must not set a still sky moving.
    const float least = 0.01f, most = 4 * LIMIT_RADIUS;
    for (int axis = 0; axis < 2; axis++) {
        vfloat before = vclamp(shifts[BACKWARD][axis], -most, most),
               after = vclamp(shifts[FORWARD][axis], -most, most);
        before = vkeep(vabs(before) > least, before), after = vkeep(vabs(after) > least, after);
        terms[VELOCITY_X + axis] = (after - before) * ((both ? 0.5f : 1) / (float)scene->step);
        terms[BEND_X + axis] = (after + before) * ((both ? 0.5f : 0) / (float)(scene->step * scene->step));
    }
}

// A pixel with the sky's depth and a vector holds a little of something else. If no surface lies beside it,
// that is something small, which the depth's one sample has missed, and which keeps its vector.
void SIMD(sky_set_paths)(const Scene *scene, const SkyMotion *motion) {
    plane_extend_edges(&scene->nearness);
#pragma omp parallel for schedule(dynamic, 16) if (worth_threads(scene->window))
    for (int y = 0; y < scene->window.height; y++) {
        for (int x = 0; x < scene->window.width; x += LANES) {
            ptrdiff_t at = scene_offset(scene, x, y);
            vint is_sky = vload(scene->nearness.pixels + at) == 0, has_vector = {0}, touches = {0};
            if (!vany(is_sky))
                continue;
            for (int term = 0; term < PATH_TERMS; term++)
                has_vector |= vload(scene->paths[term].pixels + at) != 0;
            for (int tap = 0; tap < 9 && vany(has_vector & is_sky); tap++)
                touches |=
                    vload(scene->nearness.pixels + at + scene_offset(scene, tap % 3 - 1, tap / 3 - 1)) > 0;
            vfloat terms[PATH_TERMS];
            sky_path(scene, motion, vlanes() + (float)x, vsplat((float)y), terms);
            for (int term = 0; term < PATH_TERMS; term++)
                vstore(scene->paths[term].pixels + at, vselect(is_sky & (touches | ~has_vector), terms[term],
                                                               vload(scene->paths[term].pixels + at)));
        }
    }
}
