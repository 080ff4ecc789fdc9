#include "inputs.h"

void inputs_open(Inputs *inputs, Job *job, Frame *frame, const TextList *behind, const Aperture *aperture) {
    // The frames behind have their own names and their own coc, but show the same view.
    *inputs = (Inputs){behind->count + 1, {{frame, &job->roles}}};
    inputs->roles_behind =
        roles_in_view(NULL, job->roles.current_view ? job->roles.current_view : job->roles.view);
    for (int index = 0; index < inputs->count; index++) {
        if (index) {
            Frame *loaded = inputs->loaded[index] = frame_load_beside(behind->items[index - 1], frame);
            inputs->sources[index] = (PayloadSource){loaded, &inputs->roles_behind};
        }
        DefocusInput *input = &inputs->layers[index];
        *input = defocus_find(inputs->sources[index].frame, inputs->sources[index].roles, aperture);
        Box own = input->color.part->display_window, main = inputs->layers[0].color.part->display_window;
        if (!box_equal(own, main))
            fail(
                "%s: its display window is %dx%d at %d,%d, but that of %s is %dx%d at %d,%d; render them alike",
                input->origin, own.width, own.height, own.x, own.y, frame->origin, main.width, main.height,
                main.x, main.y);
        if (index && frame_has_had(inputs->loaded[index], STEP_DEFOCUS))
            fail("%s: already defocused; --behind takes sharp frames with a coc channel", input->origin);
        inputs->canvas.window = inputs->canvas.output =
            box_union(inputs->canvas.window, defocus_canvas(input).window);
    }
}

void inputs_close(Inputs *inputs) {
    for (int index = 0; index < inputs->count; index++)
        frame_free(inputs->loaded[index]);
}
