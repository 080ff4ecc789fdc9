
#include "cli/aperture_options.h"
#include "cli/defocus_job.h"
#include "defocus/passes.h"
#include "inputs.h"

static struct {
    int method;
    bool plain_depth;
    TextList behind, passes;
} settings;

static const char *const method_names[] = {"layered", "sorted", NULL};
static ScatterMethod *const methods[] = {scatter_layered, scatter_sorted};

static const Option options[] = {
    {"method", NULL, "sorted draws every pixel's shape in depth order, and is many times slower", "layered",
     .choice = &settings.method, .choices = method_names},
    {"behind", "FILE",
     "a frame or sequence with its own coc that lies behind the input: a layer to composite it over or, if "
     "the input is opaque, a clean plate of what its foreground hides; deep ones are merged by depth; may "
     "be repeated",
     .texts = &settings.behind, .is_file = true},
    {"aov", "LAYERS", "more layers to blur, joined by commas, or all for every light pass and Cryptomatte",
     .texts = &settings.passes},
    {"plain-depth", NULL, "do not use Mist or Denoising Depth to find hair that the depth pass missed",
     .flag = &settings.plain_depth},
    {0},
};

static ChannelReads reads(const RoleChoices *roles) {
    (void)roles;
    return (ChannelReads){.only = !settings.passes.count,
                          .rare_layer = settings.plain_depth ? NULL : "Mist,Denoising Depth",
                          .beside_it = role_names[ROLE_DEPTH]};
}

static const Tool tool = {
    .name = "dofscatter",
    .summary = "defocus a frame as its lens would have",
    .description =
        "Spreads every pixel over the aperture's shape, at the radius in the coc channel. Near things hide "
        "far ones, antialiased silhouettes are taken apart into their two surfaces, and the background is "
        "continued behind blurred foregrounds. Colour is premultiplied, and a tight data window grows to "
        "hold the blur.\n\n"
        "A deep frame is blurred sample by sample, and comes out flat. In a flat frame, Mist or Denoising "
        "Depth finds hair. --layer takes several view layers, front first, and composites them.\n\n"
        "Layers named with --aov get the very same blur, so light passes still add up to the picture. "
        "Cycles' light and colour passes are blurred as products, and Cryptomatte as a coverage for each id.",
    .examples =
        "coc --focal 50 --fstop 1.4 --focus 0.96 shot.exr | dofscatter --blades 6 | tonemap -o shot.png\n"
        "coc shot.####.exr | dofscatter --aov all -o blurred.####.exr\n"
        "coc --layer char,bg shot.exr | dofscatter --layer char,bg -o blurred.exr\n"
        "coc set.exr -o set.coc.exr && coc actor.exr | dofscatter --behind set.coc.exr -o shot.exr",
    .tables = {options, aperture_options},
    .roles = ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_COC),
    .reads = reads,
    .step = STEP_DEFOCUS,
    .working_bytes_per_pixel = 76,
};

static void filter(Job *job, Frame *frame, void *aperture) {
    Inputs inputs;
    inputs_open(&inputs, job, frame, &settings.behind, aperture);
    Stack stack;
    stack_open(&stack, inputs.layers, inputs.count, &inputs.canvas, methods[settings.method]);
    if (stack.plates) // whose overscan adds nothing to the picture
        stack.canvas.output = inputs.first_output;
    if (inputs.count > 1 || !defocus_scene_is_sharp(&stack.scenes[0])) {
        AovList aovs = aovs_choose(frame, inputs.roles, settings.passes.items, settings.passes.count);
        if (!settings.plain_depth)
            stack_measure_coverage(&stack, inputs.sources);
        passes_blur(&(PayloadBlur){stack.canvas, inputs.sources, inputs.count, &stack, stack_blur_payloads,
                                   stack_find_footprints, stack_blur_batch},
                    &aovs);
        stack_blur_color(&stack);
        if (inputs.view_layers.count < 2)
            defocus_notice_sharp_passes(frame, inputs.roles, &aovs);
        aovs_free(&aovs);
    }
    stack_close(&stack);
    inputs_close(&inputs);
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    Aperture aperture = aperture_from_options();
    int status = job_run(job, filter, &aperture);
    aperture_free(&aperture);
    return status;
}
