#include "job/sink.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/threads.h"
#include "base/worker.h"
#include "job/marks.h"
#include "job/output_file.h"
#include "job/output_state.h"
#include "job/temporaries.h"
#include "sequence/pattern.h"
#include "simd/dispatch.h"

enum { PIPE_SIZE = 1 << 20, MOST_DESTINATIONS = 2 };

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
    Worker worker;
    Frame *writing;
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

static OutputState state_at(const Sink *sink, const Destination *destination, const Frame *frame) {
    char *path = pattern_path(destination->name, frame->number);
    OutputState state = output_state(path, frame);
    if (state == OUTPUT_STALE && sink->options.skip_existing)
        state = OUTPUT_DONE; // it goes by history alone
    verbose("%s: %s", path, output_state_name(state));
    memory_free(path);
    return state;
}

static bool destination_wants(const Sink *sink, const Destination *destination, const Frame *frame) {
    if (frame->preroll || frame->dry)
        return destination->is_pipe && sink->options.format == FORMAT_EXR;
    return destination->kind == TO_STREAM || !sink->options.skip_existing ||
           state_at(sink, destination, frame) != OUTPUT_DONE;
}

bool sink_wants(const Sink *sink, Frame *frame) {
    for (int index = 0; !frame->routed && index < sink->destination_count; index++)
        frame->destinations |= (unsigned)destination_wants(sink, &sink->destinations[index], frame) << index;
    frame->routed = true;
    return frame->destinations;
}

static void write_to(OutputFile *file, Frame *frame, Compression compression, bool is_pipe) {
    double start = seconds_now();
    if (frame->encoded) {
        output_file_write(file, &(struct iovec){frame->encoded, frame->encoded_size}, 1);
    } else {
        marks_put(frame, is_pipe);
        ExrEncoding encoding = exr_encode(frame, compression);
        step_done("encode", &start);
        output_file_write(file, encoding.pieces, encoding.piece_count);
        exr_encoding_free(&encoding);
    }
    step_done("write", &start);
}

static void deliver(const Sink *sink, Destination *destination, Frame *frame) {
    int compression = sink->options.compression;
    if (compression < 0)
        compression = destination->kind == TO_STREAM ? COMPRESSION_NONE : COMPRESSION_ZIP;
    if (destination->kind != TO_STREAM) {
        char *path = pattern_path(destination->name, frame->number);
        destination->file = output_file_open(path);
        memory_free(path);
    }
    _Atomic int *looks_finished = &finished_looking[destination - sink->destinations];
    *looks_finished = 0; // a frame that is cut off half-written speaks for itself
    write_to(destination->file, frame, compression, destination->is_pipe);
    if (destination->is_pipe && (!frame->more_follow || frame->encoded))
        *looks_finished = output_file_descriptor(destination->file);
    if (destination->kind == TO_SEQUENCE) {
        output_file_commit(destination->file);
        destination->file = NULL;
    }
}

static void write_frame(void *argument) {
    Sink *sink = argument;
    for (int index = 0; index < sink->destination_count; index++)
        if (sink->writing->destinations >> index & 1)
            deliver(sink, &sink->destinations[index], sink->writing);
    frame_free(sink->writing);
}

// No frame may take the place of another from the same job.
static void claim(Destination *destination, const Frame *frame) {
    FrameList *claimed = &destination->claimed;
    if (destination->kind == TO_STREAM || frame->preroll)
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
static void check_outputs(Sink *sink, Frame *frame) {
    DryRun *found = &frame->dry_run;
    bool piped = false;
    for (int index = 0; index < sink->destination_count; index++) {
        const Destination *destination = &sink->destinations[index];
        piped |= destination->is_pipe;
        if (destination->kind != TO_STREAM)
            found->state = max_int(found->state, (int)state_at(sink, destination, frame));
    }
    if (sink_wants(sink, frame))
        return;
    if (piped || found->state == OUTPUT_UNCHECKED)
        fail_usage("a dry run checks files; end the pipeline with -o and a pattern such as out.####.exr");
    if (!sink->reporting)
        printf("simd %s\npreroll %d\n", simd_set_names[simd_set], found->preroll);
    sink->reporting = true;
    printf("%d %s\n", frame->number, output_state_name(found->state));
}

void sink_put(Sink *sink, Frame *frame) {
    for (int index = 0; index < sink->destination_count; index++)
        claim(&sink->destinations[index], frame);
    if (frame->dry)
        frame_drop_pixels(frame);
    if (frame->dry && !frame->preroll)
        check_outputs(sink, frame);
    if (!sink_wants(sink, frame)) {
        frame_free(frame);
        return;
    }
    worker_wait(&sink->worker);
    sink->writing = frame;
    if (frame->more_follow && !frame->crowded)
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
