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

// Vectors give one frame's motion, and lead less and less well to frames that lie further off.
enum { LONGEST_STEP = 3 };

static int views_of(const Job *job, const Frame *frame, char *views[MOST_VIEWS]) {
    views[0] = job->roles.view ? string_copy(job->roles.view) : NULL;
    return job->roles.view ? 1 : frame_views(frame, views);
}

static void filter_frame(const Job *job, Frame *frame, const Neighbours *others, const Settings *settings) {
    char *views[MOST_VIEWS];
    for (int index = 0, count = views_of(job, frame, views); index < count; memory_free(views[index++])) {
        RoleChoices roles = roles_in_view(&job->roles, views[index]);
        filter_view(frame, others, &roles, settings);
    }
}

// The frame as it was read, with only what the next one looks at.
static Frame *keep_for_next(const Job *job, const Frame *frame, const Settings *settings) {
    Frame *sharp = frame_share(frame);
    if (settings->pass_count)
        return sharp;
    ChannelSet kept = {0};
    char *views[MOST_VIEWS];
    for (int index = 0, count = views_of(job, frame, views); index < count; memory_free(views[index++])) {
        RoleChoices roles = roles_in_view(&job->roles, views[index]);
        View view = view_find(sharp, &roles, settings);
        channel_set_add_layer(&kept, view.color.channels);
        channel_set_add_layer(&kept, view.depth.channels);
        channel_set_add_layer(&kept, view.motion[view_vectors_toward(&view, FORWARD)].channels);
    }
    frame_leave_out_others(sharp, &kept);
    channel_set_free(&kept);
    return sharp;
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
    Frame *before = NULL;
    int step = 1;
    for (Frame *frame = job_read(job), *after; frame; frame = after) {
        after = job_read(job);
        int next_step = after ? job_step_from(job, after, frame->number) : 0;
        bool is_followed = next_step && next_step <= LONGEST_STEP;
        step = is_followed ? next_step : step;
        Frame *sharp = is_followed ? keep_for_next(job, frame, &settings) : NULL;
        if (job_wants(job, frame))
            filter_frame(job, frame, &(Neighbours){{before, is_followed ? after : NULL}, step}, &settings);
        frame_free(before);
        before = sharp;
        if (frame_size(frame) > LARGEST_OVERLAPPED)
            job_write_now(job, frame);
        job_write(job, frame);
    }
    return job_finish(job);
}
