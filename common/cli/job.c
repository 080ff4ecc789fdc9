#include "cli/job.h"

#include <libdeflate.h>
#include <stdio.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/threads.h"
#include "cli/progress.h"
#include "cli/shared_options.h"
#include "job/history.h"
#include "job/protected.h"
#include "job/sink.h"
#include "simd/dispatch.h"

typedef struct JobState {
    SharedSettings settings;
    FrameList frames, frames_to_make;
    char *history;
    Source *source;
    Sink *sink;
    Progress progress;
} JobState;

static const struct {
    const char *done;
    const char *tools[5];
} steps[] = {
    [STEP_DEFOCUS] = {"defocused", {"dofscatter", "dofgather", "bokeh", HISTORY_LENS_TRACED}},
    [STEP_DENOISE] = {"denoised", {"svgf"}},
    [STEP_TONE_MAP] = {"tone mapped", {"tonemap"}},
};

// An edited LUT or key file is another setting, though its name is the same.
static void add_checksum(char **checksums, const char *path) {
    FileIdentity file = file_identity(path);
    char *bytes;
    size_t size;
    Error error;
    protect_file(file);
    if (!file.inode || !file_read(path, memory_limit() / 4, &bytes, &size, &error))
        return; // the tool says what is wrong when it reads the file
    string_append(checksums, "%s %08x", *checksums ? "" : " # crc32", libdeflate_crc32(0, bytes, size));
    memory_free(bytes);
}

static char *history_line(const Job *job) {
    char *line = string_copy(job->tool->name), *checksums = NULL;
    for (int index = 0; index < job->arguments.given_count; index++) {
        const GivenOption *given = &job->arguments.given[index];
        bool lossy = given->option->choice == &job->state->settings.compression &&
                     *given->option->choice >= COMPRESSION_PXR24;
        if (given->option->no_history && !lossy)
            continue;
        string_append(&line, " --%s", given->option->name);
        if (given->value)
            history_add_word(&line, given->value);
        if (given->value && given->option->is_file)
            add_checksum(&checksums, given->value);
    }
    // Without input frames, the operands are what the picture is made from.
    for (int index = 0; job->tool->traits & TOOL_NO_INPUT && index < job->arguments.operand_count; index++) {
        history_add_word(&line, job->arguments.operands[index]);
        add_checksum(&checksums, job->arguments.operands[index]);
    }
    string_append(&line, "%s", checksums ? checksums : "");
    memory_free(checksums);
    return line;
}

// Settles the format from an output's name, unless that is settled already or the name does not say.
static void settle_format(const Tool *tool, const char *name, int *format) {
    static const char *const foreign[] = {".jpg", ".jpeg", ".tif", ".tiff", ".dpx",
                                          ".hdr", ".tga",  ".mp4", ".mov"};
    const char *extension = name ? strrchr(name, '.') : NULL;
    if (!extension)
        return;
    for (int index = 0; index < COUNT_OF(foreign); index++)
        if (strcasecmp(extension, foreign[index]) == 0)
            fail_usage("%s: cannot write %s files; write .exr, or .png through tonemap", name, extension);
    int named = strcasecmp(extension, ".png") == 0   ? FORMAT_PNG
                : strcasecmp(extension, ".exr") == 0 ? FORMAT_EXR
                                                     : -1;
    if (named == FORMAT_PNG && !(tool->traits & TOOL_WRITES_PNG))
        fail_usage("%s: %s writes EXR only; pipe it into tonemap for a PNG", name, tool->name);
    if (named >= 0 && *format >= 0 && named != *format)
        fail_usage("%s: its name does not suit the %s that this job writes", name,
                   *format == FORMAT_PNG ? "PNG" : "EXR");
    if (named >= 0)
        *format = named;
}

static void open_sink(Job *job) {
    SharedSettings *settings = &job->state->settings;
    const char *output = settings->output;
    if (!output && !(job->tool->traits & (TOOL_NO_OUTPUT | TOOL_QUIET_OUTPUT)))
        output = "-";
    settle_format(job->tool, output, &settings->format);
    if (output && settings->format < 0)
        settings->format = FORMAT_EXR;
    settle_format(job->tool, settings->tee, &settings->format);
    job->output = output ? output : "-";
    job->format = settings->format == FORMAT_PNG ? FORMAT_PNG : FORMAT_EXR;
    if (job->tool->writes_text && *job->tool->writes_text)
        output = NULL;
    job->state->sink = sink_open(
        &(SinkOptions){output, settings->tee, settings->compression, job->format, settings->skip_existing});
}

Job *job_start(const Tool *tool, int argc, char **argv) {
    static Job job; // one to a process
    static JobState state;
    SharedSettings *settings = &state.settings;
    int failure_status = max_int(tool->failure_status, 1), most_operands = max_int(tool->most_operands, 1);
    job = (Job){.tool = tool, .state = &state};
    messages_configure(tool->name, failure_status, false);
    job.arguments = shared_options_parse(tool, argc, argv, settings, &job.roles);
    messages_configure(tool->name, failure_status, settings->verbose);
    if (job.arguments.operand_count > most_operands)
        fail_usage("%s: one name too many; give an output with -o, and a sequence as a pattern such as "
                   "shot.####.exr",
                   job.arguments.operands[most_operands]);
    Error error;
    if (settings->frames && !frame_list_parse(settings->frames, &state.frames, &error))
        fail_usage("--frames: '%s' %s", settings->frames, error.message);
    if (settings->max_memory)
        memory_set_limit(parse_memory_size(settings->max_memory));
    simd_start();
    threads_configure(settings->threads);
    verbose("%d threads, %s", threads_count(), simd_set_names[simd_set]);

    job.source_options = (SourceOptions){
        settings->frames ? &state.frames : NULL, settings->preroll, &job.roles, tool->traits & TOOL_READS_PNG,
        tool->working_bytes_per_pixel,           settings->dry_run};
    if (!(tool->traits & (TOOL_NO_HISTORY | TOOL_NO_OUTPUT)))
        state.history = history_line(&job);
    state.progress = progress_start(tool->name, settings->progress);
    open_sink(&job);
    return &job;
}

void job_note_input(Job *job, const char *path) {
    add_checksum(&job->state->history, path);
}

static void refuse_repeat(const Job *job, const Frame *frame) {
    Step step = job->tool->step;
    for (const char *const *tool = steps[step].tools; *tool && !job->state->settings.again; tool++)
        if (history_has_tool(frame, *tool))
            fail("%s: already %s, by %s; give --again to do it twice", frame->origin, steps[step].done,
                 *tool);
}

static Frame *enter(Job *job, Frame *frame) {
    if (job->state->history)
        history_append(frame, job->state->history);
    frame->view = job->roles.view;
    frame->dry_run.preroll = min_int(frame->dry_run.preroll + job->reach, LIMIT_PREROLL);
    return frame;
}

Frame *job_read(Job *job) {
    JobState *state = job->state;
    if (!state->source)
        state->source = source_open(job->arguments.operand_count ? job->arguments.operands[0] : "-",
                                    &job->source_options);
    for (Frame *frame; (frame = source_next(state->source)); job_write(job, frame)) {
        if (frame->piped || frame->dry)
            state->progress.bar = false; // the pipe's first stage draws it
        refuse_repeat(job, frame);
        if (!enter(job, frame)->dry)
            return frame;
    }
    return NULL;
}

Frame *job_new_frame(Job *job, int index, const FrameList *unlisted, Box window) {
    const FrameList *listed = job->source_options.frames;
    FrameList *all = &job->state->frames_to_make;
    if (!all->count && (listed || unlisted))
        *all = frame_list_widened(listed ? listed : unlisted, listed ? job->source_options.preroll : 0);
    int count = job->state->progress.total = max_int(all->count, 1);
    if (index >= count)
        return NULL;
    Frame *frame = frame_new(job->arguments.operand_count ? job->arguments.operands[0] : job->tool->name);
    frame_add_part(frame, window, window);
    frame->numbered = all->count;
    frame->number = all->count ? all->numbers[index] : 1;
    frame->preroll = listed && !frame_list_has(listed, frame->number);
    frame->dry = job->source_options.dry_run;
    frame->frames_left = count - index - 1;
    frame->more_follow = frame->frames_left > 0;
    return enter(job, frame);
}

bool job_wants(Job *job, const Frame *frame) {
    return !frame->dry && sink_wants(job->state->sink, (Frame *)frame); // which only notes its answer there
}

void job_write(Job *job, Frame *frame) {
    Progress *progress = &job->state->progress;
    progress->total = frame->more_follow && !frame->frames_left ? 0 : progress->done + 1 + frame->frames_left;
    sink_put(job->state->sink, frame);
    progress->done++;
    progress_show(progress, 0);
}

void job_progress(Job *job, double fraction) {
    progress_show(&job->state->progress, fraction);
}

int job_finish(Job *job) {
    JobState *state = job->state;
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("standard output: cannot write");
    sink_close(state->sink);
    source_close(state->source);
    progress_finish(&state->progress);
    frame_list_free(&state->frames);
    frame_list_free(&state->frames_to_make);
    memory_free(state->history);
    arguments_free(&job->arguments);
    return 0;
}

static void filter_views(Job *job, Frame *frame, FrameFilter *filter, void *state) {
    if (job->roles.view || job->format == FORMAT_PNG) {
        filter(job, frame, state);
        return;
    }
    char *views[MOST_VIEWS];
    int count = frame_views(frame, views);
    for (int index = 0; index < count; index++) {
        frame->view = views[index];
        filter(job, frame, state);
        frame->view = NULL;
        memory_free(views[index]);
    }
}

int job_run(Job *job, FrameFilter *filter, void *state) {
    for (Frame *frame; (frame = job_read(job));) {
        double start = seconds_now();
        if (job_wants(job, frame))
            filter_views(job, frame, filter, state);
        step_done("filter", &start);
        job_write(job, frame);
    }
    return job_finish(job);
}
