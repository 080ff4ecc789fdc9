#include "cli/defocus_job.h"

#include "base/threads.h"
#include "defocus/scene_read.h"

void defocus_notice_sharp_passes(const Frame *frame, const RoleChoices *roles, const AovList *blurred) {
    const Channel *sharp = aov_left_out(frame, roles, blurred);
    if (sharp)
        WARNING_ONCE(
            "%s: passes such as %s stay sharp under the blurred colour; dofscatter --aov blurs them too",
            frame->origin, sharp->name);
}

void defocus_frame(Job *job, Frame *frame, const Aperture *aperture, DefocusMethod *method,
                   const void *settings) {
    double start = seconds_now();
    DefocusInput input = defocus_find(frame, &job->roles, aperture);
    Canvas canvas = defocus_canvas(&input);
    canvas.in_place = true;
    DefocusScene scene = defocus_scene_read(&input, &canvas);
    step_done("prepare", &start);
    if (defocus_scene_is_sharp(&scene)) {
        defocus_scene_free(&scene);
        return;
    }
    CanvasWriter writer = canvas_writer(&canvas, &input.color);
    defocus_blur(&scene, method, settings, &writer);
    defocus_scene_free(&scene);
    step_done("blur", &start);
    defocus_notice_sharp_passes(frame, &job->roles, NULL);
}
