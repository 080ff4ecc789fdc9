#include "job/sink.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/threads.h"
#include "base/worker.h"
#include "channels/slim.h"
#include "job/checksum.h"
#include "job/history.h"
#include "job/marks.h"
#include "job/output_state.h"
#include "job/sidecars.h"
#include "output/file_identity.h"
#include "output/later_stages.h"
#include "output/output_file.h"
#include "output/protected.h"
#include "output/temporaries.h"
#include "png/chunks.h"
#include "renderers/roles.h"
#include "sequence/pattern.h"
#include "simd/dispatch.h"

enum { PIPE_SIZE = 1 << 20, MOST_DESTINATIONS = 2 };

// The next stage reads ahead, so a larger frame is handed to it at once, and one fewer is in memory.
#define LARGEST_PIPED_BEHIND 128e6

typedef struct {
    const char *name;
    enum { TO_FILE, TO_SEQUENCE, TO_STREAM } kind;
    bool is_pipe;
    OutputFile *file;  // an open stream, or a single file that waits for the end
    FrameList claimed; // the numbers so far
} Destination;

struct Sink {
    Destination destinations[MOST_DESTINATIONS];
    int destination_count;
    SinkOptions options;
    Demand *demand;
    const Destination *next_stage; // the pipe that the demand listens to, or NULL
    Worker worker;
    Frame *writing;
    Ticket ticket;  // of that frame
    bool reporting; // a dry run has printed its heading
};

static Sink *open_sink; // for finish_on_failure
// Pipes whose last frame did not promise another; 0 for none.
static _Atomic int finished_looking[MOST_DESTINATIONS];

// Leaves the next stage in no doubt that this one failed: it gets the first byte of a frame that never comes.
static void break_off_pipes(int patience_milliseconds) {
    for (int index = 0; index < MOST_DESTINATIONS; index++) {
        struct pollfd pipe = {.fd = finished_looking[index], .events = POLLOUT};
        if (pipe.fd && poll(&pipe, 1, patience_milliseconds) > 0 && pipe.revents == POLLOUT &&
            write(pipe.fd, EXR_MAGIC, 1) < 0)
            return;
    }
}

static void break_off_on_signal(void) {
    break_off_pipes(1000); // a full pipe must not keep the tool from ending
}

// Frames that were done before the failure are kept.
static void finish_on_failure(void) {
    Sink *sink = open_sink;
    open_sink = NULL;
    if (sink)
        worker_wait(&sink->worker);
    break_off_pipes(-1);
}

static void open_stream(Destination *destination) {
    destination->file = output_file_open(destination->name);
    int descriptor = output_file_descriptor(destination->file);
    if (isatty(descriptor))
        fail_usage("will not write a frame to a terminal; give -o FILE, or pipe it on");
    struct stat status;
    destination->is_pipe =
        fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE);
    if (destination->is_pipe)
        later_stages_follow(descriptor);
}

static void add_destination(Sink *sink, const char *name) {
    if (!name)
        return;
    Destination *destination = &sink->destinations[sink->destination_count++];
    destination->name = name;
    destination->kind = pattern_is_sequence(name) ? TO_SEQUENCE
                        : output_is_stream(name)  ? TO_STREAM
                                                  : TO_FILE;
    if (destination->kind == TO_STREAM)
        open_stream(destination);
}

Sink *sink_open(const SinkOptions *options) {
    Sink *sink = open_sink = NEW(Sink);
    sink->options = *options;
    add_destination(sink, options->tee);
    add_destination(sink, options->output);
    failure_set_finish(finish_on_failure);
    temporaries_share_signals(break_off_on_signal);
    return sink;
}

Demand *sink_open_demand(Sink *sink, DemandOptions options) {
    int count = sink->options.format == FORMAT_EXR ? sink->destination_count : 0;
    sink->next_stage = count && sink->destinations[count - 1].is_pipe ? &sink->destinations[count - 1] : NULL;
    options.pipe = sink->next_stage ? output_file_descriptor(sink->next_stage->file) : -1;
    options.writes = count > (sink->next_stage != NULL);
    options.compression = sink->options.compression;
    return sink->demand = demand_open(&options);
}

bool sink_writes(const Sink *sink) {
    return sink->destination_count > 0;
}

bool sink_writes_only_sequences(const Sink *sink) {
    bool only = sink_writes(sink);
    for (int index = 0; index < sink->destination_count; index++)
        only &= sink->destinations[index].kind == TO_SEQUENCE;
    return only;
}

static OutputState state_at(const Sink *sink, const Destination *destination, int number,
                            const Record *record) {
    char *path = pattern_path(destination->name, number);
    refuse_if_protected(path);
    refuse_if_read_later(path);
    OutputState state = output_state(path, sink->options.format, record);
    verbose("%s: %s", path, output_state_name(state));
    memory_free(path);
    return state;
}

static OutputState worst_state(const Sink *sink, int number, const Record *record) {
    int worst = OUTPUT_UNCHECKED;
    for (int index = 0; index < sink->destination_count; index++)
        if (sink->destinations[index].kind != TO_STREAM)
            worst = max_int(worst, (int)state_at(sink, &sink->destinations[index], number, record));
    return (OutputState)worst;
}

bool sink_has(const Sink *sink, int number, const Record *record) {
    return worst_state(sink, number, record) == OUTPUT_DONE;
}

static bool destination_wants(const Sink *sink, const Destination *destination, const Frame *frame,
                              const Ticket *ticket) {
    // Preroll beyond the margin was there for this stage, and lacks neighbours of its own.
    if (ticket->is_chunk && ticket->preroll > ticket->margin)
        return false;
    if (ticket->preroll || ticket->dry)
        return destination->is_pipe && sink->options.format == FORMAT_EXR;
    return destination->kind == TO_STREAM || !sink->options.skip_existing ||
           state_at(sink, destination, frame->number, &ticket->record) != OUTPUT_DONE;
}

bool sink_wants(const Sink *sink, const Frame *frame, Ticket *ticket) {
    for (int index = 0; !ticket->routed && index < sink->destination_count; index++)
        ticket->destinations |= (unsigned)destination_wants(sink, &sink->destinations[index], frame, ticket)
                                << index;
    ticket->routed = true;
    return ticket->destinations;
}

static void write_png(OutputFile *file, const Ticket *ticket) {
    char record[RECORD_TEXT_SIZE];
    record_format(&ticket->record, record);
    Buffer chunk = png_text_chunk(RECORD_ATTRIBUTE, record);
    struct iovec pieces[] = {{ticket->png.bytes, PNG_OPENING_SIZE},
                             {chunk.bytes, chunk.size},
                             {ticket->png.bytes + PNG_OPENING_SIZE, ticket->png.size - PNG_OPENING_SIZE}};
    output_file_write(file, pieces, COUNT_OF(pieces));
    memory_free(chunk.bytes);
}

static ExrEncoding encode_for_next_stage(Demand *demand, Frame *frame, ExrStorage storage) {
    Needs needs;
    if (!demand_of_later_stages(demand, frame, &needs))
        return exr_encode(frame, storage);
    marks_put_direct(frame);
    int needed = 0, count = 0;
    for (int number = 0; number < frame->part_count; number++)
        for (int index = 0; index < frame->parts[number]->channel_count; index++, count++)
            needed += needs_have(&needs, frame->parts[number]->channels[index]);
    verbose("%s: sending %d of %d channels", frame->origin, needed, count);
    ExrEncoding encoding = needed == count ? exr_encode(frame, storage) : slim_encode(frame, &needs, storage);
    needs_free(&needs);
    return encoding;
}

static ExrEncoding encode_for(const Sink *sink, const Destination *destination, Frame *frame,
                              const Ticket *ticket) {
    int asked = sink->options.compression,
        usual = destination->kind == TO_STREAM ? COMPRESSION_NONE : COMPRESSION_ZIP;
    ExrStorage storage = {asked < 0 ? usual : asked, channel_is_color, asked < 0};
    Buffer files = destination->is_pipe ? protected_list() : (Buffer){0};
    marks_put(frame, ticket, destination->is_pipe ? &files : NULL);
    memory_free(files.bytes);
    if (destination == sink->next_stage)
        return encode_for_next_stage(sink->demand, frame, storage);
    if (!descriptor_identity(output_file_descriptor(destination->file)).inode)
        return exr_encode(frame, storage);
    const char *path = strcmp(destination->name, "-") == 0 ? "/dev/stdout" : destination->name;
    sidecars_relate(frame, path);
    ExrEncoding encoding =
        (digest_is_known(ticket->record.everything) ? exr_encode_with_checksum : exr_encode)(frame, storage);
    sidecars_anchor(frame, path);
    return encoding;
}

static void write_to(const Sink *sink, const Destination *destination, Frame *frame, const Ticket *ticket) {
    double start = seconds_now();
    if (ticket->png.bytes) {
        write_png(destination->file, ticket);
    } else {
        ExrEncoding encoding = encode_for(sink, destination, frame, ticket);
        step_done("encode", &start);
        output_file_write(destination->file, encoding.pieces, encoding.piece_count);
        exr_encoding_free(&encoding);
    }
    step_done("write", &start);
}

static void deliver(const Sink *sink, Destination *destination, Frame *frame, const Ticket *ticket) {
    if (destination->kind != TO_STREAM) {
        char *path = pattern_path(destination->name, frame->number);
        destination->file = output_file_open(path);
        memory_free(path);
    }
    _Atomic int *looks_finished = &finished_looking[destination - sink->destinations];
    *looks_finished = 0; // a frame that is cut off half-written speaks for itself
    // A lone copy of a renderer's own file stays just as it was, unless it is to be checked again.
    Ticket written = *ticket;
    if (!*history_of(frame) && destination->kind != TO_SEQUENCE && !destination->is_pipe &&
        !sink->options.skip_existing)
        written.record = (Record){0};
    write_to(sink, destination, frame, &written);
    if (destination->is_pipe && (!ticket->more_follow || ticket->png.bytes))
        *looks_finished = output_file_descriptor(destination->file);
    if (destination->kind == TO_SEQUENCE) {
        output_file_commit(destination->file);
        destination->file = NULL;
    }
}

static void write_frame(void *argument) {
    Sink *sink = argument;
    for (int index = 0; index < sink->destination_count; index++)
        if (sink->ticket.destinations >> index & 1)
            deliver(sink, &sink->destinations[index], sink->writing, &sink->ticket);
    frame_free(sink->writing);
    memory_free(sink->ticket.png.bytes);
}

// No frame may take the place of another from the same job.
static void claim(Destination *destination, const Frame *frame) {
    FrameList *claimed = &destination->claimed;
    if (destination->kind == TO_STREAM)
        return;
    if (destination->kind == TO_FILE && claimed->count)
        fail("%s: there are several frames, but this names one file; put #### in it for the frame number",
             destination->name);
    if (frame_list_has(claimed, frame->number))
        fail("%s: two frames have the number %d; read the files through a pattern, or give each its own name",
             destination->name, frame->number);
    APPEND(claimed->numbers, claimed->count, frame->number);
    if (claimed->count > 1 && frame->number < claimed->numbers[claimed->count - 2])
        frame_list_normalize(claimed);
}

// Each stage of a dry run checks its own files, and the last one reports.
static void check_outputs(Sink *sink, const Frame *frame, Ticket *ticket) {
    DryRun *found = &ticket->dry_run;
    found->state = max_int(found->state, (int)worst_state(sink, frame->number, &ticket->record));
    if (sink_wants(sink, frame, ticket))
        return;
    bool piped = false;
    for (int index = 0; index < sink->destination_count; index++)
        piped |= sink->destinations[index].is_pipe;
    if (piped || found->state == OUTPUT_UNCHECKED)
        fail_usage("a dry run checks files; end the pipeline with -o and a pattern such as out.####.exr");
    if (!sink->reporting)
        printf("simd %s\npreroll %d\n", simd_set_names[simd_set], found->preroll);
    sink->reporting = true;
    for (int missing = ticket->missing_before; missing > 0; missing--)
        printf("%d %s\n", frame->number - missing * ticket->step, output_state_name(OUTPUT_NO_INPUT));
    printf("%d %s\n", frame->number, output_state_name(found->state));
}

void sink_put(Sink *sink, Frame *frame, Ticket ticket) {
    for (int index = 0; index < sink->destination_count && !ticket.preroll; index++)
        claim(&sink->destinations[index], frame);
    if (ticket.dry)
        frame_drop_pixels(frame);
    if (ticket.dry && !ticket.preroll)
        check_outputs(sink, frame, &ticket);
    if (!sink_wants(sink, frame, &ticket)) {
        frame_free(frame);
        memory_free(ticket.png.bytes);
        return;
    }
    worker_wait(&sink->worker);
    sink->writing = frame;
    sink->ticket = ticket;
    bool is_heavy = ticket.crowded || (sink->next_stage && frame_size(frame) > LARGEST_PIPED_BEHIND);
    if ((ticket.more_follow || ticket.preroll < ticket.margin) && !is_heavy)
        worker_run(&sink->worker, write_frame, sink);
    else
        write_frame(sink);
}

void sink_close(Sink *sink) {
    open_sink = NULL;
    worker_stop(&sink->worker);
    // Files first, so that a failure there can still be told down the pipe.
    for (int index = 0; index < sink->destination_count; index++)
        if (sink->destinations[index].file && !sink->destinations[index].is_pipe)
            output_file_commit(sink->destinations[index].file);
    for (int index = 0; index < sink->destination_count; index++) {
        Destination *destination = &sink->destinations[index];
        finished_looking[index] = 0;
        if (destination->is_pipe && strcmp(destination->name, "-") == 0)
            close(STDOUT_FILENO); // the next stage need not wait while this one gives back its memory
        if (destination->is_pipe)
            output_file_commit(destination->file);
        frame_list_free(&destination->claimed);
    }
    memory_free(sink);
}
