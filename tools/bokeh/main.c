#include "cli/aperture_options.h"
#include "cli/defocus_job.h"
#include "hexagon.h"
#include "job/history.h"
#include "kernel.h"
#include "kernels/convert.h"
#include "png/png.h"
#include "sprites.h"

enum { METHOD_SPRITES, METHOD_HEXAGON };
static const char *const method_names[] = {"sprites", "hexagon", NULL};

static struct {
    int method, quality, kernel;
    double threshold;
} given;

static const Option options[] = {
    {"method", NULL, "how to draw the shapes", "sprites", .choice = &given.method, .choices = method_names},
    {"threshold", "LEVEL", "for sprites: only light above this is drawn as exact shapes", "1",
     .number = &given.threshold, .minimum = 0.001, .maximum = 1e9},
    {"quality", NULL, "for sprites: how finely the rest is gathered", "medium", .choice = &given.quality,
     .choices = gather_quality_names},
    {"kernel", "SIZE", "read nothing, and write the aperture itself, this many pixels square, as EXR or PNG",
     .integer = &given.kernel, .minimum = 1, .maximum = 2 * LIMIT_RADIUS},
    {0},
};

static const Tool tool = {
    .name = "bokeh",
    .summary = "blur a frame with shaped highlights, or draw the aperture",
    .description = "Blurs the colour by the coc channel, with care for the shape of highlights.\n\n"
                   "sprites takes the light that is above --threshold and stands out from its surroundings, "
                   "and draws it as exact "
                   "aperture shapes, cut by whatever is in front. The rest is blurred as dofgather does it, "
                   "in the same shape but for "
                   "the cat's eye. hexagon makes a hexagonal blur from skewed boxes, in the same time at any "
                   "radius; it takes "
                   "--rotation, --squeeze and --fringe.",
    .examples =
        "coc --focal 85 --fstop 1.4 --focus 1.7 night.exr | bokeh --blades 7 --cats-eye 0.6 -o blurred.exr\n"
        "bokeh --kernel 256 --blades 5 --roundness 0.4 --rim 0.5 -o aperture.png",
    .tables = {options, aperture_options},
    .roles = ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_COC),
    .traits = TOOL_WRITES_PNG,
    .reads = reads_only_roles,
    .step = STEP_DEFOCUS,
    .working_bytes_per_pixel = 120,
};

// Says what the hexagon method cannot draw, and leaves it out.
static void make_hexagon(Aperture *aperture) {
    if ((aperture->blades != 0 && aperture->blades != 6) || aperture->roundness > 0 ||
        aperture->picture.pixels || aperture->cats_eye > 0 || aperture->rim != 0)
        warning(
            "--method hexagon cannot draw this aperture, and draws a plain hexagon; use --method sprites");
    aperture_free(aperture);
    *aperture = (Aperture){6, aperture->rotation, .squeeze = aperture->squeeze, .fringe = aperture->fringe};
}

static void store_kernel(Job *job, Frame *frame, const Plane planes[4]) {
    static const char *const names[] = {"R", "G", "B", "A"};
    Part *part = frame->parts[0];
    for (int index = 0; index < 4; index++)
        channel_from_plane(part_add_channel(part, names[index], PIXEL_FLOAT), &planes[index],
                           part->data_window);
    PngFormat format = {given.kernel, given.kernel, 3, 16, .is_data = true, .history = history_of(frame)};
    if (job->format != FORMAT_PNG)
        return;
    size_t size;
    void *bytes = png_encode(&format, planes, &size);
    job_set_png(job, frame, bytes, size);
}

static int write_kernel(Job *job, const Aperture *aperture) {
    if (job->arguments.operand_count > 0)
        fail_usage("--kernel reads no input; name the picture to write with -o");
    Plane planes[4];
    kernel_picture(aperture, given.kernel, planes);
    Frame *frame;
    for (int index = 0; (frame = job_new_frame(job, index, NULL, (Box){0, 0, given.kernel, given.kernel}));
         index++) {
        store_kernel(job, frame, planes);
        job_write(job, frame);
    }
    planes_free(planes, 4);
    return job_finish(job);
}

static void filter(Job *job, Frame *frame, void *aperture) {
    SpriteSettings settings = {(float)given.threshold, given.quality};
    defocus_frame(job, frame, aperture, given.method == METHOD_HEXAGON ? hexagon_defocus : sprites_defocus,
                  &settings);
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    if (job->format == FORMAT_PNG && !given.kernel)
        fail_usage("only --kernel writes PNG; pipe the blurred frame into tonemap -o NAME.png");
    Aperture aperture = aperture_from_options();
    if (given.method == METHOD_HEXAGON)
        make_hexagon(&aperture);
    int status = given.kernel ? write_kernel(job, &aperture) : job_run(job, filter, &aperture);
    aperture_free(&aperture);
    return status;
}
