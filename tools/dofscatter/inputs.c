#include "inputs.h"

#include <strings.h>

#include "base/memory.h"
#include "job/steps.h"

static void add_input(Inputs *inputs, const Frame *frame, RoleChoices roles, const Aperture *aperture) {
    if (inputs->count == MOST_SCENES)
        fail("%s: more than the limit of %d layers in one picture", frame->origin, MOST_SCENES);
    int index = inputs->count++;
    inputs->roles[index] = roles;
    inputs->sources[index] = (PayloadSource){frame, &inputs->roles[index]};
    const DefocusInput *first = inputs->layers, *input = &inputs->layers[index];
    inputs->layers[index] = defocus_find(frame, &roles, aperture);
    Box own = input->color.part->display_window, main = first->color.part->display_window;
    if (!box_equal(own, main))
        fail("%s: its display window is %dx%d at %d,%d, but that of %s is %dx%d at %d,%d; render them alike",
             input->origin, own.width, own.height, own.x, own.y, first->origin, main.width, main.height,
             main.x, main.y);
    Canvas canvas = input_is_deep(input) ? deep_canvas(input) : defocus_canvas(input);
    inputs->canvas = (Canvas){box_union(inputs->canvas.window, canvas.window),
                              box_union(inputs->canvas.output, canvas.output), .in_place = true};
    if (!index)
        inputs->first_output = canvas.output;
}

static void refuse_blurred(const Frame *behind, const Frame *input) {
    static const Step blurs[] = {STEP_DEFOCUS, STEP_MOTION_BLUR};
    for (const Step *step = blurs; step < blurs + COUNT_OF(blurs); step++)
        if (frame_has_had(behind, *step) && (*step == STEP_DEFOCUS || !frame_has_had(input, *step)))
            fail("%s: already %s, by %s; --behind takes sharp frames with a coc channel", behind->origin,
                 step_names[*step], step_doer(behind, *step));
}

// A frame behind has its own names and its own coc, but shows the same view. If it has several view layers,
// those count that have a coc and are not in the picture yet.
static void add_frame_behind(Inputs *inputs, const Frame *frame, Names *view_layers,
                             const Aperture *aperture) {
    const RoleChoices automatic = {.view = inputs->roles->view, .current_view = inputs->roles->current_view};
    RoleChoices roles = automatic;
    int before = inputs->count;
    if (!role_find(frame, &roles, ROLE_COLOR, &(Layer){0}, &(Error){0}))
        *view_layers = view_layers_with_coc(frame);
    for (int index = 0; index < view_layers->count; index++) {
        bool is_new = true;
        for (int known = 0; known < inputs->view_layers.count; known++)
            is_new &= strcasecmp(inputs->view_layers.items[known], view_layers->items[index]) != 0;
        roles.layer = view_layers->items[index];
        if (is_new || view_layers->count == 1)
            add_input(inputs, frame, roles, aperture);
    }
    if (inputs->count == before)
        add_input(inputs, frame, automatic, aperture);
}

void inputs_open(Inputs *inputs, const Job *job, const Frame *frame, const TextList *behind,
                 const Aperture *aperture) {
    *inputs = (Inputs){.view_layers = names_split(job->roles.layer)};
    for (int index = 0; index < max_int(inputs->view_layers.count, 1); index++) {
        RoleChoices roles = job->roles;
        roles.layer = inputs->view_layers.count ? inputs->view_layers.items[index] : NULL;
        add_input(inputs, frame, roles, aperture);
    }
    for (int index = 0; index < behind->count; index++) {
        inputs->loaded[index] = frame_load_beside(behind->items[index], frame);
        refuse_blurred(inputs->loaded[index], frame);
        add_frame_behind(inputs, inputs->loaded[index], &inputs->view_layers_behind[index], aperture);
    }
}

void inputs_close(Inputs *inputs) {
    for (int index = 0; index < OPTION_MOST_VALUES; index++) {
        frame_free(inputs->loaded[index]);
        names_free(&inputs->view_layers_behind[index]);
    }
    names_free(&inputs->view_layers);
}
