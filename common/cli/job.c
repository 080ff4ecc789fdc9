#include "cli/job.h"

#include <stdio.h>
#include <strings.h>

#include "base/threads.h"
#include "cli/job_files.h"
#include "cli/progress.h"
#include "job/history.h"
#include "job/ledger.h"
#include "job/sink.h"
#include "sequence/pattern.h"

typedef struct JobState {
    SharedSettings settings;
    JobFiles files;
    FrameList frames, frames_to_make;
    Ledger ledger;
    Sink *sink;
    Demand *demand;
    char *keep, *drop, *layers_read; // each joined by commas
    RoleChoices given_roles;         // a tool may work through the job's own
    Progress progress;
} JobState;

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

static void join_name(char **list, const char *name) {
    if (name)
        string_append(list, "%s%s", *list ? "," : "", name);
}

static char *selected_names(const Job *job, const char *option, const TextList *given) {
    char *names = NULL;
    for (int index = 0; index < given->count; index++) {
        if (!given->items[index][strspn(given->items[index], ", ")])
            fail_usage("--%s: names nothing; give layers, channels or globs, joined by commas", option);
        join_name(&names, given->items[index]);
    }
    if (names && job->format == FORMAT_PNG)
        fail_usage("--%s picks the channels of an EXR, and this job writes a PNG", option);
    if (names && !sink_writes(job->state->sink))
        fail_usage("--%s picks the channels to write; give -o too", option);
    return names;
}

static Selection selection_of(const Job *job) {
    return (Selection){job->state->keep, job->state->drop};
}

static const char *input_name(const Job *job) {
    return job->arguments.operand_count ? job->arguments.operands[0] : "-";
}

// As early as can be, since the first stage has its first frame soon.
static void open_demand(Job *job) {
    JobState *state = job->state;
    const Tool *tool = job->tool;
    ChannelReads reads = tool->reads ? tool->reads(&job->roles) : (ChannelReads){0};
    join_name(&state->layers_read, reads.layers);
    join_name(&state->layers_read, job->roles.layer);
    for (Role role = 0; role < ROLE_COUNT; role++)
        join_name(&state->layers_read, job->roles.channels[role]);
    reads.layers = state->layers_read;
    reads.roles |= tool->roles;
    job->source_options.demand = state->demand = sink_open_demand(
        state->sink, (DemandOptions){reads, selection_of(job), .only_copies = tool->traits & TOOL_NO_HISTORY,
                                     .reads_standard_input = strcmp(input_name(job), "-") == 0});
}

Job *job_start(const Tool *tool, int argc, char **argv) {
    static Job job; // one to a process
    static JobState state;
    SharedSettings *settings = &state.settings;
    int failure_status = max_int(tool->failure_status, 1), most_operands = max_int(tool->most_operands, 1);
    job = (Job){.tool = tool, .state = &state};
    messages_configure(tool->name, failure_status, false);
    job.arguments = shared_options_parse(tool, argc, argv, settings, &job.roles);
    job.roles.needed = tool->roles;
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

    state.files = job_files_gather(tool, &job.arguments, settings);
    job.source_options = (SourceOptions){.frames = settings->frames ? &state.frames : NULL,
                                         .preroll = settings->preroll,
                                         .roles = &job.roles,
                                         .accept_png = tool->traits & TOOL_READS_PNG,
                                         .working_bytes_per_pixel = tool->working_bytes_per_pixel,
                                         .dry_run = settings->dry_run,
                                         .side_inputs = state.files.side_inputs};
    state.progress = progress_start(tool->name, settings->progress);
    open_sink(&job);
    state.given_roles = job.roles;
    state.keep = selected_names(&job, "keep", &settings->keep);
    state.drop = selected_names(&job, "drop", &settings->drop);
    if (!(tool->traits & TOOL_NO_INPUT))
        open_demand(&job);
    return &job;
}

void job_note_input(Job *job, const char *path) {
    job_files_add_input(&job->state->files, path);
}

void job_note_setting(Job *job, const char *text) {
    job_files_add_checksum(&job->state->files, digest_of_text(text));
}

static bool enters_new_layer(const Job *job, Frame *frame) {
    if (!(job->tool->traits & TOOL_STEPS_BY_LAYER))
        return false;
    RoleChoices roles = job->roles;
    roles.view = NULL;
    Layer color;
    Error error;
    // A colour that cannot be found is the tool's to report. A dry frame may have no channels to tell by.
    return role_find(frame, &roles, ROLE_COLOR, &color, &error) && color.part
               ? frame_add_step_layer(frame, job->tool->step, color.part, color.channels[0])
               : roles.layer != NULL;
}

static Frame *enter(Job *job, Frame *frame, Ticket *ticket) {
    const Tool *tool = job->tool;
    bool allowed =
        enters_new_layer(job, frame) || step_is_repeatable(tool->step) || job->state->settings.again;
    char *earlier = allowed ? NULL : step_doer(frame, tool->step);
    if (earlier)
        fail("%s: already %s, by %s; give --again to do it twice", frame->origin, step_names[tool->step],
             earlier);
    if (!(tool->traits & TOOL_NO_HISTORY)) {
        if (tool->roles && !(tool->traits & TOOL_NO_INPUT))
            roles_prepare(frame, &job->roles);
        frame_add_step(frame, tool->step, tool->name);
        history_append(frame, job->state->files.history);
    }
    int needed = reach_width(job->reach);
    if (ticket->is_chunk && ticket->margin < needed && !ticket->dry)
        WARNING_ONCE(
            "these frames will differ from the whole shot's, for want of their neighbours; add %d to "
            "the first stage's --preroll",
            needed - ticket->margin);
    ticket->margin = max_int(ticket->margin - needed, 0);
    ticket->dry_run.preroll = min_int(ticket->dry_run.preroll + needed, LIMIT_PREROLL);
    return frame;
}

static Ledger open_ledger(const Job *job, Source *source) {
    int codec = job->state->settings.compression;
    bool lossy = codec >= COMPRESSION_PXR24;
    Digest circumstances =
        digest_join(digest_of_text(POSTLENS_VERSION), digest_of_text(lossy ? compression_names[codec] : ""));
    bool leaves_no_line = job->tool->traits & TOOL_NO_HISTORY,
         selects = selection_is_given(selection_of(job));
    if (leaves_no_line && selects)
        circumstances = digest_join(circumstances, digest_of_text(job->state->files.history));
    return (Ledger){source, job->reach, job->state->files.untraceable ? (Digest){0} : circumstances,
                    leaves_no_line && !lossy && !selects};
}

// A dry run of this stage alone, so that finished frames are not even decoded.
static FrameList frames_not_done(Job *job, const char *input) {
    SourceOptions options = job->source_options;
    options.dry_run = options.passes_over_bad_input = true;
    Ledger ledger = open_ledger(job, source_open(input, &options));
    FrameList left = {0};
    for (Frame *frame; (frame = ledger_next(&ledger)); frame_free(frame)) {
        enter(job, frame, ledger_ticket(&ledger, frame));
        const Ticket *ticket = ledger_settle(&ledger, frame);
        if (!ticket->preroll && !sink_has(job->state->sink, frame->number, &ticket->record))
            APPEND(left.numbers, left.count, frame->number);
        ledger_release(&ledger, frame);
    }
    ledger_close(&ledger);
    return left;
}

static void open_source(Job *job) {
    JobState *state = job->state;
    const char *input = input_name(job);
    SourceOptions *options = &job->source_options;
    options->reach = job->reach;
    options->wants_contents = sink_writes(state->sink);
    if (state->settings.skip_existing && !options->dry_run && pattern_is_sequence(input) &&
        sink_writes_only_sequences(state->sink) && !(job->tool->traits & TOOL_QUIET_OUTPUT)) {
        state->frames_to_make = frames_not_done(job, input);
        options->frames = &state->frames_to_make;
    }
    state->ledger = open_ledger(job, source_open(input, options));
    demand_relay(state->demand);
}

Frame *job_read(Job *job) {
    JobState *state = job->state;
    if (!state->ledger.source)
        open_source(job);
    for (Frame *frame; (frame = ledger_next(&state->ledger)); job_write(job, frame)) {
        Ticket *ticket = ledger_ticket(&state->ledger, frame);
        if (ticket->piped || ticket->dry)
            state->progress.bar = false; // the pipe's first stage draws it
        enter(job, frame, ticket);
        if (!ticket->dry)
            return frame;
    }
    return NULL;
}

Frame *job_new_frame(Job *job, int index, const FrameList *unlisted, Box window) {
    const SourceOptions *options = &job->source_options;
    const FrameList *listed = options->frames ? options->frames : unlisted;
    int preroll = options->frames ? options->preroll : 0;
    FrameList *all = &job->state->frames_to_make;
    if (index == 0)
        job->state->ledger = open_ledger(job, NULL);
    if (index == 0 && listed)
        *all = frame_list_widened(listed, preroll);
    job->state->progress.total = listed ? listed->count : 1;
    if (index >= max_int(all->count, 1))
        return NULL;
    Frame *frame = frame_new(job->arguments.operand_count ? job->arguments.operands[0] : job->tool->name);
    frame_add_part(frame, window, window);
    frame->numbered = all->count;
    frame->number = all->count ? all->numbers[index] : 1;
    // All that such a frame is made from is in its history.
    Ticket ticket = {
        .is_chunk = preroll, .margin = preroll, .dry = options->dry_run, .contents = digest_of_text("")};
    if (listed)
        place_in_chunk(options, listed, frame->number, 1, &ticket);
    enter(job, frame, &ticket);
    ledger_add(&job->state->ledger, frame, &ticket);
    return frame;
}

const Ticket *job_ticket(const Job *job, const Frame *frame) {
    return ledger_ticket(&job->state->ledger, frame);
}

// Frames that are joined with cat may all bear one number.
int job_step_from(const Job *job, const Frame *frame, int before) {
    int step = max_int(job_ticket(job, frame)->step, 1);
    return !frame->numbered || frame->number == before || frame->number - step == before ? step : 0;
}

void job_read_only(Job *job, Frame *frame, const ChannelSet *channels) {
    demand_narrow(job->state->demand, frame, channels);
}

void job_set_png(Job *job, const Frame *frame, void *bytes, size_t size) {
    ledger_ticket(&job->state->ledger, frame)->png = (Buffer){bytes, size};
}

void job_write_now(Job *job, const Frame *frame) {
    ledger_ticket(&job->state->ledger, frame)->crowded = true;
}

bool job_wants(Job *job, const Frame *frame) {
    Ticket *ticket = ledger_settle(&job->state->ledger, frame);
    return !ticket->dry && sink_wants(job->state->sink, frame, ticket);
}

void job_write(Job *job, Frame *frame) {
    if (!(job->tool->traits & TOOL_WRITES_DEEP))
        frame_drop_samples(frame);
    ledger_settle(&job->state->ledger, frame);
    Ticket ticket = ledger_release(&job->state->ledger, frame);
    if (!ticket.dry && selection_is_given(selection_of(job)) && sink_wants(job->state->sink, frame, &ticket))
        selection_apply(selection_of(job), &job->state->given_roles, job->tool->made_roles, frame);
    sink_put(job->state->sink, frame, ticket);
    job_count_frame(job, &ticket);
}

void job_count_frame(Job *job, const Ticket *ticket) {
    Progress *progress = &job->state->progress;
    progress->done += !ticket->preroll;
    progress->total = ticket->more_follow && !ticket->frames_left ? 0 : progress->done + ticket->frames_left;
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
    ledger_close(&state->ledger);
    demand_close(state->demand);
    memory_free(state->keep);
    memory_free(state->drop);
    memory_free(state->layers_read);
    progress_finish(&state->progress);
    frame_list_free(&state->frames);
    frame_list_free(&state->frames_to_make);
    job_files_free(&state->files);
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
        job->roles.current_view = views[index];
        filter(job, frame, state);
        job->roles.current_view = NULL;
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
