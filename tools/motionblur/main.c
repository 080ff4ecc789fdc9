#include "base/memory.h"
#include "cli/depth_options.h"
#include "cli/job.h"
#include "cli/motion_options.h"
#include "cli/shutter_options.h"
#include "filter.h"

// Larger frames are neither read nor written while another is filtered, so that two fewer are in memory.
#define LARGEST_OVERLAPPED 30e6

static struct {
    TextList passes;
    int depth_type;
    NumberList clip;
} given;

static const Option options[] = {
    {"aov", "LAYERS", "more layers to blur, joined by commas, or all for every light pass and Cryptomatte",
     .texts = &given.passes},
    {"depth-type", NULL, "what the depth channel measures (as the renderer writes it)",
     .choice = &given.depth_type, .choices = depth_type_names},
    {"clip", "NEAR,FAR", "the depths that 0 and 1 stand for, with --depth-type ndc or remapped",
     .numbers = &given.clip, .count = 2},
    {0}};

static ChannelReads reads(const RoleChoices *roles) {
    (void)roles;
    return (ChannelReads){.only = !given.passes.count};
}

static const Tool tool = {
    .name = "motionblur",
    .summary = "blur a shot's motion as its shutter would have",
    .description =
        "Moves every pixel along its motion vectors while the shutter is open, which is for as long as the "
        "header says, or else for half a frame. Paths curve when both vectors are there, and near things hide "
        "far ones at each moment. In a sequence, what a moving thing hides comes from the frames on either "
        "side, and the vectors are checked against those frames. A sky without vectors follows the camera.\n\n"
        "Run it after the lens blur: with the coc channel, a soft outline streaks with its object. Layers "
        "named with --aov get the very same blur, and a tight data window grows to hold it.",
    .examples =
        "motionblur shot.####.exr -o blurred.####.exr\n"
        "motionblur --shutter-angle 90 --aov all shot.####.exr --frames 1011-1020 -o blurred.####.exr\n"
        "svgf noisy.####.exr | coc | dofscatter | motionblur | tonemap -o final.####.png",
    .tables = {shutter_options, options, motion_options},
    .roles = ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_DEPTH) | ROLE_BIT(ROLE_COC) | ROLE_BIT(ROLE_MOTION) |
             ROLE_BIT(ROLE_FORWARD_MOTION),
    .reads = reads,
    .step = STEP_MOTION_BLUR,
    .working_bytes_per_pixel = 64,
};

// Vectors lead to the very next frame, so a shot on twos has no neighbours. Frames that are joined with cat
// may all bear one number.
static bool follows(const Frame *later, const Frame *earlier) {
    return later && earlier &&
           (!later->numbered || later->number == earlier->number || later->number - 1 == earlier->number);
}

static void filter_frame(const Job *job, Frame *frame, const Frame *const others[DIRECTION_COUNT],
                         const Settings *settings) {
    char *views[MOST_VIEWS] = {job->roles.view ? string_copy(job->roles.view) : NULL};
    int count = job->roles.view ? 1 : frame_views(frame, views);
    for (int index = 0; index < count; index++) {
        RoleChoices roles = roles_in_view(&job->roles, views[index]);
        filter_view(frame, others, &roles, settings);
        memory_free(views[index]);
    }
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    depth_options_check(given.depth_type, &given.clip);
    shutter_from_options(0, SHUTTER_CENTRED); // refuses wrong usage before any frame is read
    const Settings settings = {vector_settings_from_options(),
                               given.depth_type,
                               {(float)given.clip.values[0], (float)given.clip.values[1]},
                               given.passes.items,
                               given.passes.count};
    job->reach = (Reach){.past = 1, .future = 1};
    job->source_options.largest_read_ahead = LARGEST_OVERLAPPED;
    Frame *before = NULL; // as it was read
    for (Frame *frame = job_read(job), *after; frame; frame = after) {
        after = job_read(job);
        Frame *sharp = follows(after, frame) ? frame_share(frame) : NULL;
        if (job_wants(job, frame))
            filter_frame(job, frame, (const Frame *[]){before, sharp ? after : NULL}, &settings);
        frame_free(before);
        before = sharp;
        if (frame_size(frame) > LARGEST_OVERLAPPED)
            job_write_now(job, frame);
        job_write(job, frame);
    }
    return job_finish(job);
}
