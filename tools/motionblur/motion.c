#include "motion.h"

#include <string.h>

#include "kernels/convert.h"
#include "motion/check.h"
#include "paths.h"
#include "sky.h"

typedef struct {
    Vectors vectors[DIRECTION_COUNT];  // in the scene's path planes; an absent direction has a scale of 0
    float factors[DIRECTION_COUNT][2]; // by which the check has changed the scales
    bool linked[DIRECTION_COUNT];      // there is a neighbour, and no cut
    int step;
} Reading;

static Reading read_vectors(Scene *scene, const View *own, const VectorSettings *settings) {
    Reading reading = {.factors = {{1, 1}, {1, 1}}, .step = scene->step};
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        const Layer *layer = &own->motion[direction];
        for (int axis = 0; axis < 2; axis++)
            reading.vectors[direction].axes[axis] = scene->paths[2 * direction + axis] =
                layer->part ? channel_to_plane(layer->channels[axis], scene->window, BORDER)
                            : plane_filled(scene->window.width, scene->window.height, BORDER, 0);
        if (layer->part)
            vectors_scale(layer, settings, reading.vectors[direction].scale);
    }
    return reading;
}

// The vectors toward that neighbour, or else the others turned round.
static Vectors vectors_toward(const Reading *reading, Direction direction) {
    Vectors vectors = reading->vectors[direction];
    if (vectors.scale[0] == 0) {
        vectors = reading->vectors[!direction];
        vectors.scale[0] *= -1, vectors.scale[1] *= -1;
    }
    for (int axis = 0; axis < 2; axis++)
        vectors.scale[axis] *= (float)reading->step;
    return vectors;
}

// On twos a path may bend, or change speed, before it gets to the neighbour. That says nothing against the
// vectors.
static bool reach_neighbour(const Vectors *vectors, const Guides *own, const Guides *other, Box display) {
    float factor[2];
    motion_best_factor(vectors, own, other, display, factor);
    return fabsf(factor[0]) == 1 && fabsf(factor[1]) == 1;
}

// A direction that cannot be checked follows the convention of the other.
static void check_vectors(Reading *reading, const View *own, const View others[DIRECTION_COUNT],
                          const VectorSettings *settings) {
    Guides guides = view_guides(own);
    bool checked[DIRECTION_COUNT] = {0};
    int misfits = 0;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        if (!others[direction].frame)
            continue;
        Guides other = view_guides(&others[direction]);
        Vectors given = vectors_toward(reading, direction), mended = given;
        bool is_turned = reading->vectors[direction].scale[0] == 0;
        if (is_turned && others[!direction].frame) {
            reading->linked[direction] = true;
            continue;
        }
        if (reading->step > 1 && !reach_neighbour(&given, &guides, &other, own->color.part->display_window))
            continue;
        bool fits = vectors_check(&mended, &guides, &other, own->color.part->display_window, settings,
                                  own->frame->origin);
        misfits += !fits;
        checked[direction] = reading->linked[direction] = fits;
        for (int axis = 0; axis < 2; axis++)
            reading->factors[direction][axis] = mended.scale[axis] / given.scale[axis];
    }
    if (misfits && !checked[BACKWARD] && !checked[FORWARD])
        fail("%s: no motion vectors that fit the frames; give --trust-motion to use these as they are",
             own->frame->origin);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        for (int axis = 0; axis < 2; axis++) {
            if (!checked[direction])
                reading->factors[direction][axis] = reading->factors[!direction][axis];
            reading->vectors[direction].scale[axis] *= reading->factors[direction][axis];
        }
    }
}

static void find_cuts(Reading *reading, const View *own, const View others[DIRECTION_COUNT]) {
    Guides guides = view_guides(own);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        Guides other = view_guides(&others[direction]);
        Vectors vectors = vectors_toward(reading, direction);
        if (reading->linked[direction] && vectors_cross_cut(&guides, &vectors, &other)) {
            verbose("%s: a cut %s it", own->frame->origin, direction == FORWARD ? "after" : "before");
            reading->linked[direction] = false;
        }
    }
}

// Vectors that are all 0 are right for a still frame. Only a neighbour can show that it is not one.
static void refuse_empty(const Reading *reading, const View *own, const View others[DIRECTION_COUNT]) {
    Guides guides = view_depth_guides(own);
    int changed = 0, same = 0;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        Guides other = view_depth_guides(&others[direction]);
        if (reading->linked[direction] && own->motion[direction].part)
            *(motion_is_absent(&guides, &other) ? &same : &changed) += 1;
    }
    if (changed && !same)
        fail(
            "%s: the motion vectors are empty, but things move; render with motion blur off, or Cycles writes none",
            own->frame->origin);
    if (!others[BACKWARD].frame && !others[FORWARD].frame)
        WARNING_ONCE(
            "%s: the motion vectors are all 0, so nothing is blurred; Cycles writes none unless its motion blur is off",
            own->frame->origin);
}

static void move_sky(const Scene *scene, const Reading *reading, const View *own,
                     const View others[DIRECTION_COUNT], bool moves) {
    Viewpoint here = viewpoint_of(&own->camera, own->color.part);
    CameraMove camera_moves[DIRECTION_COUNT];
    SkyMotion sky = {0};
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        if (!reading->linked[direction])
            continue;
        Viewpoint there = viewpoint_of(&others[direction].camera, others[direction].color.part);
        sky.moves[direction] =
            camera_move(&here, &there, &camera_moves[direction]) ? &camera_moves[direction] : NULL;
    }
    if (!sky.moves[BACKWARD] && !sky.moves[FORWARD]) {
        Direction direction = reading->linked[BACKWARD] ? BACKWARD : FORWARD;
        Guides guides = view_guides(own), other = view_guides(&others[direction]);
        if (!moves ||
            !sky_estimate(scene, &guides, reading->linked[direction] ? &other : NULL, direction, &sky))
            sky = (SkyMotion){0};
        verbose("%s: the sky moves by %.2f, %.2f pixels a frame", own->frame->origin,
                sky.velocity.terms[PAN_X], sky.velocity.terms[PAN_Y]);
    }
    SIMD(sky_set_paths)(scene, &sky);
}

// Its vectors toward the scene's frame, or else its others turned round.
static Neighbour neighbour_of(const View *view, Direction direction, const Reading *reading,
                              const VectorSettings *settings) {
    Direction toward = view_vectors_toward(view, !direction);
    const Layer *layer = &view->motion[toward];
    Neighbour neighbour = {view->window, view->depths, {layer->channels[0], layer->channels[1]}};
    vectors_scale(layer, settings, neighbour.scale);
    for (int axis = 0; axis < 2; axis++)
        neighbour.scale[axis] *=
            reading->factors[toward][axis] * (float)(toward == direction ? -reading->step : reading->step);
    return neighbour;
}

Motion motion_read(const View *own, const View others[DIRECTION_COUNT], int step, Shutter shutter,
                   const VectorSettings *settings) {
    Motion motion = {{own->window, shutter, .nearness = own->nearness, .step = step}};
    Scene *scene = &motion.scene;
    Reading reading = read_vectors(scene, own, settings);
    check_vectors(&reading, own, others, settings);
    find_cuts(&reading, own, others);
    float scales[DIRECTION_COUNT][2];
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        memcpy(scales[direction], reading.vectors[direction].scale, sizeof scales[direction]);
        if (reading.linked[direction])
            motion.neighbours[direction] = neighbour_of(&others[direction], direction, &reading, settings);
    }
    bool moves = SIMD(paths_from_vectors)(scene, scales);
    if (!moves && !settings->trust)
        refuse_empty(&reading, own, others);
    if (sky_lacks_vectors(scene))
        move_sky(scene, &reading, own, others, moves);
    motion.travel = SIMD(paths_finish)(scene);
    return motion;
}

void motion_free(Motion *motion) {
    planes_free(motion->scene.paths, PATH_TERMS);
}
