#include "job/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/threads.h"
#include "base/worker.h"
#include "job/marks.h"
#include "job/protected.h"
#include "job/stream.h"
#include "sequence/pattern.h"

// How long to wait for a sign of the next frame from a program that does not mark its frames. It may be
// waiting for our answer to this one.
enum { PATIENCE_MILLISECONDS = 50, PIPE_SIZE = 1 << 20 };

struct Source {
    char *name;
    SourceOptions options;
    bool is_sequence, is_file;
    FrameList to_read; // a sequence's frames, or those to keep from a stream; preroll included
    int position;      // in a sequence's list, or frames seen in a stream
    Stream stream;
    bool promised;    // the last frame's header said that more must follow
    int listed_found; // how many of --frames a stream has given

    Worker worker;
    bool reading_ahead, failed;
    Frame *next;
    Error error;
};

static bool read_frame(Stream *stream, const char *name, Frame **frame, Error *error) {
    double start = seconds_now();
    *frame = frame_new(name);
    if (!stream_read(stream, *frame, error)) {
        frame_free(*frame);
        *frame = NULL;
        return error_prefix(error, name);
    }
    marks_take(*frame);
    FileIdentity own = descriptor_identity(stream->descriptor);
    if (own.inode)
        (*frame)->source_file = own;
    step_done("read", &start);
    return true;
}

static Frame *load(const char *path, const SourceOptions *options, Error *error) {
    Stream stream = {open(path, O_RDONLY | O_CLOEXEC), options->accept_png, options->working_bytes_per_pixel,
                     options->dry_run};
    Frame *frame = NULL;
    if (stream.descriptor < 0) {
        error_set(error, "%s: cannot read: %s", path, strerror(errno));
        return NULL;
    }
    read_frame(&stream, path, &frame, error);
    stream_close(&stream);
    close(stream.descriptor);
    return frame;
}

Frame *frame_load(const char *path, Error *error) {
    return load(path, &(SourceOptions){.accept_png = true}, error);
}

static bool report_missing(const char *pattern, int number, Error *error) {
    char *path = pattern_path(pattern, number);
    error_set(error, "%s: frame %d is missing; render it, or leave it out of --frames", path, number);
    memory_free(path);
    return false;
}

static Frame *load_numbered(const char *pattern, int number, const SourceOptions *options, Error *error) {
    char *path = pattern_find(pattern, number);
    Frame *frame = NULL;
    if (path)
        frame = load(path, options, error);
    else
        report_missing(pattern, number, error);
    memory_free(path);
    if (frame) {
        frame->number = number;
        frame->numbered = true;
        protect_file(frame->source_file);
    }
    return frame;
}

static Frame *load_beside(const char *pattern, const Frame *frame, Error *error) {
    return load_numbered(pattern, frame->number, &(SourceOptions){.accept_png = true}, error);
}

Frame *frame_load_beside(const char *pattern, const Frame *frame) {
    Error error;
    Frame *beside = load_beside(pattern, frame, &error);
    if (!beside)
        fail("%s", error.message);
    return beside;
}

static bool is_preroll(const Source *source, int number) {
    return source->options.frames && !frame_list_has(source->options.frames, number);
}

// One bad frame must not keep a farm from planning the others.
static Frame *stand_in_for_bad_input(const Source *source, int number, const Error *error) {
    warning("%s", error->message);
    Frame *frame = frame_new(source->name);
    frame_drop_pixels(frame);
    frame->number = number;
    frame->numbered = true;
    frame->dry_run.state = OUTPUT_BAD_INPUT;
    return frame;
}

static bool next_of_sequence(Source *source, Frame **next, Error *error) {
    if (source->position == source->to_read.count)
        return true;
    int number = source->to_read.numbers[source->position++];
    Frame *frame = *next = load_numbered(source->name, number, &source->options, error);
    if (!frame && !source->options.dry_run)
        return false;
    if (!frame)
        frame = *next = stand_in_for_bad_input(source, number, error);
    frame->piped = false;
    frame->preroll = is_preroll(source, frame->number);
    frame->frames_left = source->to_read.count - source->position;
    frame->more_follow = frame->frames_left > 0;
    return true;
}

static bool stream_goes_on(Source *source, int milliseconds) {
    // Other readers ignore stray bytes at the end of a file, so files that have them are about.
    return stream_has_more(&source->stream, milliseconds) &&
           (!source->is_file || stream_at_frame(&source->stream));
}

static bool next_of_stream(Source *source, Frame **next, Error *error) {
    if (source->position && !stream_goes_on(source, -1))
        return !source->promised ||
               error_set(error,
                         "%s: ended after %d frames, though more were to follow; an earlier stage failed",
                         source->name, source->position);
    if (!source->position && !source->is_file && !stream_has_more(&source->stream, -1))
        return error_set(error, "%s: is empty; an earlier stage failed or sent nothing", source->name);
    if (!read_frame(&source->stream, source->name, next, error))
        return false;
    Frame *frame = *next;
    protect_file(frame->source_file);
    source->promised = frame->more_follow;
    if (!frame->piped)
        frame->more_follow = stream_goes_on(source, PATIENCE_MILLISECONDS);
    bool alone_in_file = source->is_file && !source->position && !frame->more_follow;
    if (alone_in_file && path_frame_number(source->name, &frame->number))
        frame->numbered = true;
    // Frames without numbers take those of --frames in turn, or count from 1.
    const FrameList *listed = source->options.frames;
    if (!frame->numbered && listed) {
        frame->number =
            source->position < listed->count ? listed->numbers[source->position] : LIMIT_FRAME_NUMBER;
        frame->numbered = true;
    } else if (!frame->numbered) {
        frame->number = source->position + 1;
    }
    source->position++;
    return true;
}

// With --frames, a stream's other frames are dropped, and each listed one must come, in order.
static bool next_listed_of_stream(Source *source, Frame **next, Error *error) {
    const FrameList *listed = source->options.frames;
    do {
        frame_free(*next);
        *next = NULL;
        if (!next_of_stream(source, next, error))
            return false;
    } while (*next && !frame_list_has(&source->to_read, (*next)->number));
    Frame *frame = *next;
    if (source->listed_found < listed->count) {
        int awaited = listed->numbers[source->listed_found];
        if (!frame || frame->number > awaited)
            return error_set(error, "%s: frame %d is missing; leave it out of --frames", source->name,
                             awaited);
        source->listed_found += frame->number == awaited;
    }
    if (frame) {
        frame->preroll |= is_preroll(source, frame->number);
        frame->frames_left = 0;
        frame->more_follow = source->listed_found < listed->count;
    }
    return true;
}

static bool load_companions(const RoleChoices *roles, Frame *frame, Error *error) {
    _Static_assert((int)ROLE_COUNT <= (int)FRAME_COMPANIONS, "a frame needs a companion for each role");
    for (int role = 0; roles && role < ROLE_COUNT; role++)
        if (roles->files[role] && !(frame->companions[role] = load_beside(roles->files[role], frame, error)))
            return false;
    return true;
}

// Errors wait for source_next, so that the frames before a bad one are still finished.
static void fetch(void *argument) {
    Source *source = argument;
    bool (*next)(Source *, Frame **, Error *) = source->is_sequence      ? next_of_sequence
                                                : source->options.frames ? next_listed_of_stream
                                                                         : next_of_stream;
    source->next = NULL;
    source->failed = !next(source, &source->next, &source->error);
    if (source->failed || !source->next)
        return;
    source->next->dry |= source->options.dry_run;
    if (!source->next->dry)
        source->failed = !load_companions(source->options.roles, source->next, &source->error);
}

// Preroll counts frames on disk, so that it also works for a shot rendered on twos.
static FrameList choose_frames(const Source *source, const FrameList *on_disk) {
    const FrameList *listed = source->options.frames ? source->options.frames : on_disk;
    FrameList places = {0}, chosen = {0};
    Error error;
    for (int index = 0; index < listed->count; index++) {
        int place = frame_list_index(on_disk, listed->numbers[index]);
        if (place < 0 && !report_missing(source->name, listed->numbers[index], &error))
            fail("%s", error.message);
        APPEND(places.numbers, places.count, place);
    }
    FrameList wider = frame_list_widened(&places, source->options.preroll);
    for (int index = 0; index < wider.count; index++)
        if (wider.numbers[index] >= 0 && wider.numbers[index] < on_disk->count)
            APPEND(chosen.numbers, chosen.count, on_disk->numbers[wider.numbers[index]]);
    frame_list_free(&places);
    frame_list_free(&wider);
    return chosen;
}

static void open_sequence(Source *source) {
    FrameList on_disk;
    Error error;
    if (!pattern_scan(source->name, &on_disk, &error))
        fail("%s: %s", source->name, error.message);
    if (!on_disk.count && !source->options.frames)
        fail("%s: no frame on disk matches this pattern", source->name);
    source->to_read = choose_frames(source, &on_disk);
    frame_list_free(&on_disk);
}

static void open_stream(Source *source, bool standard) {
    int descriptor = standard ? STDIN_FILENO : open(source->name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        fail("%s: cannot read: %s", source->name, strerror(errno));
    if (isatty(descriptor))
        fail_usage("no input; name a file or pipe frames in (see --help)");
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE); // fewer switches between the stages; harmless if refused
    FileIdentity file = descriptor_identity(descriptor);
    protect_file(file);
    source->is_file = file.inode;
    source->stream =
        (Stream){descriptor, source->options.accept_png, source->options.working_bytes_per_pixel};
    if (source->options.frames)
        source->to_read = frame_list_widened(source->options.frames, source->options.preroll);
}

Source *source_open(const char *name, const SourceOptions *options) {
    Source *source = NEW(Source);
    bool standard = strcmp(name, "-") == 0;
    source->name = string_copy(standard ? "standard input" : name);
    source->options = *options;
    source->is_sequence = pattern_is_sequence(name);
    if (source->is_sequence)
        open_sequence(source);
    else
        open_stream(source, standard);
    return source;
}

Frame *source_next(Source *source) {
    if (source->reading_ahead)
        worker_wait(&source->worker);
    else
        fetch(source);
    if (source->failed)
        fail("%s", source->error.message);
    Frame *frame = source->next;
    source->next = NULL;
    source->reading_ahead = frame && frame->more_follow && !frame->crowded;
    if (source->reading_ahead)
        worker_run(&source->worker, fetch, source);
    return frame;
}

void source_close(Source *source) {
    if (!source)
        return;
    worker_stop(&source->worker);
    frame_free(source->next);
    stream_close(&source->stream);
    if (source->stream.descriptor > STDIN_FILENO)
        close(source->stream.descriptor);
    frame_list_free(&source->to_read);
    memory_free(source->name);
    memory_free(source);
}
