#include "filter.h"

#include <string.h>

#include "base/threads.h"
#include "blur.h"
#include "cli/shutter_options.h"
#include "defocus/passes.h"
#include "job/steps.h"
#include "motion.h"

#define DEFAULT_SHUTTER 0.5
#define LEAST_TRAVEL 0.005f // pixels; vectors of a still scene are not always exactly 0

typedef struct {
    const Blur *blur;
    Canvas canvas;
    int sources[DIRECTION_COUNT]; // each neighbour's place among the payloads, or 0
} PassContext;

static void blur_payloads(void *context, const Payload *payloads, PayloadKind kind, Plane result[4]) {
    (void)kind;
    const PassContext *passes = context;
    Channel channels[DIRECTION_COUNT][4];
    NeighbourValues others = {0};
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        for (int index = 0; index < 4 && passes->sources[direction]; index++) {
            channels[direction][index] =
                plane_as_channel(&payloads[passes->sources[direction]].planes[index], passes->canvas.window);
            others.channels[direction][index] = &channels[direction][index];
        }
    }
    blur_apply(passes->blur, payloads[0].planes, &others, result);
}

static void find_footprints(void *context, Box *cells) {
    blur_find_footprints(((const PassContext *)context)->blur, FOOTPRINT_CELL, cells);
}

static void blur_passes(const Blur *blur, Canvas canvas, const View *own, const View others[DIRECTION_COUNT],
                        const RoleChoices *roles, const AovList *aovs) {
    PayloadSource sources[1 + DIRECTION_COUNT] = {{own->frame, roles}};
    PassContext context = {blur, canvas};
    int count = 1;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        if (others[direction].frame)
            sources[context.sources[direction] = count++] = (PayloadSource){others[direction].frame, roles};
    passes_blur(&(PayloadBlur){canvas, sources, count, &context, blur_payloads, find_footprints}, aovs);
    const Channel *sharp = aov_left_out(own->frame, roles, aovs);
    if (sharp)
        WARNING_ONCE("%s: passes such as %s stay sharp under the blurred colour; --aov blurs them too",
                     own->frame->origin, sharp->name);
}

static void read_picture(Scene *scene, const Canvas *canvas, const View *own, const RoleChoices *roles) {
    long replaced = 0;
    canvas_read_color(canvas, &own->color, scene->color, &replaced);
    if (replaced)
        warning("%s: %ld NaN or infinite value%s kept out of the blur", own->frame->origin, replaced,
                replaced == 1 ? "" : "s");
    Layer coc =
        frame_has_had(own->frame, STEP_DEFOCUS) ? role_optional(own->frame, roles, ROLE_COC) : (Layer){0};
    if (coc.part)
        scene->radius = canvas_read(canvas, coc.channels[0], &replaced);
}

static void blur_view(Motion *motion, Canvas canvas, const View *own, View others[DIRECTION_COUNT],
                      const RoleChoices *roles, const AovList *aovs) {
    Scene *scene = &motion->scene;
    read_picture(scene, &canvas, own, roles);
    NeighbourValues colors = {.is_opaque = true};
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        for (int index = 0; index < 4; index++)
            colors.channels[direction][index] = others[direction].color.channels[index];
    Blur blur = blur_new(scene, motion->neighbours, &colors);
    motion_free(motion);
    plane_free(&scene->radius);
    Plane result[4];
    blur_apply(&blur, scene->color, &colors, result);
    planes_free(scene->color, 4);
    canvas_write(&canvas, &own->color, result);
    planes_free(result, 4);
    blur_passes(&blur, canvas, own, others, roles, aovs);
    blur_free(&blur);
}

static Motion read_on(Box window, View *own, View others[DIRECTION_COUNT], int step,
                      const Settings *settings) {
    view_read_depth(own, window, false);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        Box shared = others[direction].frame
                         ? box_intersection(window, others[direction].color.part->data_window)
                         : (Box){0};
        if (box_is_empty(shared) ||
            !box_equal(others[direction].color.part->display_window, own->color.part->display_window))
            others[direction].frame = NULL;
        else
            view_read_depth(&others[direction], shared, true);
    }
    const Camera *camera = &own->camera;
    Shutter shutter = shutter_from_options(isnan(camera->shutter) ? DEFAULT_SHUTTER : camera->shutter,
                                           camera->shutter_phase);
    return motion_read(own, others, step, shutter, &settings->vectors);
}

void filter_view(Frame *frame, const Neighbours *others, const RoleChoices *roles, const Settings *settings) {
    double start = seconds_now();
    View own = view_find(frame, roles, settings);
    View views[DIRECTION_COUNT] = {view_find(others->frames[BACKWARD], roles, settings),
                                   view_find(others->frames[FORWARD], roles, settings)};
    AovList aovs = aovs_choose(frame, roles, settings->passes, settings->pass_count);
    Canvas canvas = canvas_around(&own.color, 0);
    Motion motion = read_on(canvas.window, &own, views, others->step, settings);
    // Only now is it known how far a tight window must grow. The smear adds a little to the streaks.
    if (motion.travel > LEAST_TRAVEL && layer_is_cropped(&own.color)) {
        canvas = canvas_around(&own.color, (int)(1.2f * motion.travel) + 4);
        motion_free(&motion);
        motion = read_on(canvas.window, &own, views, others->step, settings);
    }
    step_done("read motion", &start);
    if (motion.travel > LEAST_TRAVEL)
        blur_view(&motion, canvas, &own, views, roles, &aovs);
    motion_free(&motion);
    aovs_free(&aovs);
    view_free(&own);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        view_free(&views[direction]);
}
