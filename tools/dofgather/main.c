#include "cli/aperture_options.h"
#include "cli/defocus_job.h"
#include "defocus/gather/gather.h"
#include "methods.h"

static const char *const method_names[] = {"gather", "separable", "blend", "sat", "diffusion", NULL};
static DefocusMethod *const methods[] = {gather_defocus, separable_defocus, blend_defocus, sat_defocus,
                                         diffusion_defocus};

static struct { int method, quality; } given;

static const Option options[] = {
    {"method", NULL, "how to blur; gather is the closest to a real lens", "gather", .choice = &given.method,
     .choices = method_names},
    {"quality", NULL,
     "how finely gather samples; it sharpens the rims of highlights and never changes the blur's size",
     "medium", .choice = &given.quality, .choices = gather_quality_names},
    {0},
};

static const Tool tool = {
    .name = "dofgather",
    .summary = "blur a frame by its circle of confusion, fast",
    .description =
        "Blurs the colour by the coc channel, with the methods of real-time engines.\n\n"
        "gather scatters as it gathers, in layers by depth, and draws every aperture but the cat's eye. "
        "separable "
        "blurs a near and a far field in two passes. blend mixes four fixed blurs. sat reads boxes from a "
        "summed-area table, and diffusion spreads colour like heat; both take the same time at any radius. "
        "These four take --squeeze and --fringe, and say so when asked for any other shape.",
    .examples =
        "coc --focal 50 --fstop 1.4 --focus 2 shot.exr | dofgather --blades 6 -o blurred.exr\n"
        "coc --focal 85 --fstop 2 --focus-at 640,360 shot.####.exr | dofgather --method sat -o out.####.exr",
    .tables = {options, aperture_options},
    .roles = ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_COC),
    .reads = reads_only_roles,
    .step = STEP_DEFOCUS,
    .working_bytes_per_pixel = 100,
};

// Says what the method cannot draw, and leaves it out.
static void fit_aperture(Aperture *aperture) {
    if (methods[given.method] == gather_defocus) {
        if (aperture->cats_eye > 0)
            warning("--method gather cannot draw the cat's eye, and leaves the shape whole; use bokeh or "
                    "dofscatter");
    } else if (!aperture_is_round(aperture)) {
        warning("--method %s cannot draw this aperture, and blurs as much as a disc would; use gather, bokeh "
                "or dofscatter",
                method_names[given.method]);
        aperture_free(aperture);
        *aperture = (Aperture){.squeeze = aperture->squeeze, .fringe = aperture->fringe};
    }
}

static void filter(Job *job, Frame *frame, void *aperture) {
    defocus_frame(job, frame, aperture, methods[given.method], &(GatherQuality){given.quality});
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    Aperture aperture = aperture_from_options();
    fit_aperture(&aperture);
    int status = job_run(job, filter, &aperture);
    aperture_free(&aperture);
    return status;
}
