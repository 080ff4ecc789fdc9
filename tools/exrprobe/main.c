// exrprobe: shows what the tools see in a frame.
#include <math.h>
#include <string.h>

#include "cli/job.h"
#include "report.h"

static bool json, attributes, quiet;
static NumberList at;

// clang-format off
static const Option options[] = {
    {"json", NULL, "print one JSON object a line for each frame", .flag = &json},
    {"at", "X,Y", "add every channel's value at this pixel; Y counts down from the top",
     .numbers = &at, .count = 2, .minimum = -LIMIT_COORDINATE, .maximum = LIMIT_COORDINATE},
    {"attributes", NULL, "list every header attribute too", .flag = &attributes},
    {"quiet", NULL, "print no report: only check that the frames can be read, and copy them with -o", .flag = &quiet},
    {0}};
// clang-format on

static const Tool tool = {
    .name = "exrprobe",
    .summary = "show what the tools see in a frame",
    .description =
        "Lists a frame's parts, windows and channels, with each channel's range and its NaN and infinite "
        "pixels. Then come the channels behind each role and what they are taken to mean, the lens values "
        "in the header, and the tools that the frame has been through.\n\n"
        "With -o it also copies the frames, with every channel, part, window and attribute unchanged. "
        "When they go to standard output, the report goes to standard error.",
    .examples = "exrprobe shot.exr\n"
                "exrprobe --at 640,360 shot.exr\n"
                "exrprobe --json shot.####.exr | jq .roles.depth.min\n"
                "coc shot.exr | exrprobe -o - | dofscatter -o blurred.exr\n"
                "exrprobe --quiet --compression piz shot.####.exr -o archive.####.exr",
    .tables = {options},
    .roles = ROLE_BIT(ROLE_COUNT) - 1,
    .traits = TOOL_QUIET_OUTPUT | TOOL_NO_HISTORY | TOOL_WRITES_DEEP,
};

static void check_pixel(const Frame *frame, const int pixel[2]) {
    Box known = {0};
    for (int number = 0; number < frame->part_count; number++)
        known = box_union(known,
                          box_union(frame->parts[number]->data_window, frame->parts[number]->display_window));
    if (!box_contains(known, (Box){pixel[0], pixel[1], 1, 1}))
        fail("%s: --at %d,%d lies outside the frame, which runs from %d,%d to %d,%d", frame->origin, pixel[0],
             pixel[1], known.x, known.y, known.x + known.width - 1, known.y + known.height - 1);
}

int main(int argc, char **argv) {
    Job *job = job_start(&tool, argc, argv);
    bool passes_frames_on = option_was_given(&job->arguments, "output") &&
                            (strcmp(job->output, "-") == 0 || strcmp(job->output, "/dev/stdout") == 0);
    Outline outline = {passes_frames_on ? stderr : stdout, json};
    setvbuf(outline.out, NULL, _IOFBF, BUFSIZ);
    const int pixel[2] = {(int)floor(at.values[0]), (int)floor(at.values[1])};
    ReportSettings settings = {&job->roles, at.count ? pixel : NULL, attributes};
    int count = 0;
    for (Frame *frame; (frame = job_read(job)); job_write(job, frame)) {
        if (quiet)
            continue;
        if (at.count)
            check_pixel(frame, pixel);
        fputs(count++ && !json ? "\n" : "", outline.out);
        report_frame(&outline, frame, job_ticket(job, frame), &settings);
        fflush(outline.out);
    }
    return job_finish(job);
}
