#include "job/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/worker.h"
#include "output/file_identity.h"
#include "sequence/pattern.h"
#include "sequence/spacing.h"

// How long to wait for a sign of the next frame from a program that does not mark its frames. It may be
// waiting for our answer to this one.
enum { PATIENCE_MILLISECONDS = 50, PIPE_SIZE = 1 << 20 };

struct Source {
    char *name;
    SourceOptions options;
    Stream stream;    // of a sequence, only how to read its files
    FrameList frames; // on disk, or so far from a program that does not mark them
    int position;     // among those on disk, or frames seen in a stream
    bool left_out;    // some frames, under --frames

    bool is_sequence;
    FrameList listed_places; // among the frames on disk
    int step;

    bool is_file;
    bool promised;    // the last frame's header said that more must follow
    int listed_found; // how many of --frames a stream has given

    Worker worker;
    bool reading_ahead, failed;
    Frame *next;
    Ticket ticket;
    Error error;
};

static int distance_in_steps(long distance, int step) {
    return (int)((distance + step - 1) / step < LIMIT_FRAMES ? (distance + step - 1) / step : LIMIT_FRAMES);
}

bool place_in_chunk(const SourceOptions *options, const FrameList *listed, int position, int step,
                    Ticket *ticket) {
    int next = frame_list_count_below(listed, position);
    bool is_listed = next < listed->count && listed->numbers[next] == position;
    int ahead =
        next < listed->count ? distance_in_steps((long)listed->numbers[next] - position, step) : LIMIT_FRAMES;
    int behind = next ? distance_in_steps((long)position - listed->numbers[next - 1], step) : LIMIT_FRAMES;
    ticket->preroll = max_int(ticket->preroll, min_int(ahead, behind));
    ticket->frames_left = listed->count - next - is_listed;
    ticket->more_follow = ticket->frames_left > 0;
    // What this stage does not use up of the preroll is for later ones, and needs neighbours in its turn.
    int spare = max_int(options->preroll - reach_width(options->reach), 0);
    return ahead <= spare + options->reach.past || behind <= spare + options->reach.future;
}

static void mark_as_chunk(const Source *source, Ticket *ticket) {
    int margin = max_int(source->options.preroll, reach_width(source->options.reach));
    ticket->margin = ticket->is_chunk ? min_int(ticket->margin, margin) : margin;
    ticket->is_chunk = true;
}

// One bad frame must not keep a farm from planning the others.
static Frame *stand_in_for_bad_input(const Source *source, int number, Ticket *ticket, const Error *error) {
    if (!source->options.passes_over_bad_input)
        warning("%s", error->message);
    Frame *frame = frame_new(source->name);
    frame_drop_pixels(frame);
    frame->number = number;
    frame->numbered = true;
    ticket->dry_run.state = OUTPUT_BAD_INPUT;
    return frame;
}

static bool place_on_disk(const Source *source, int position, Ticket *ticket) {
    *ticket = (Ticket){.step = source->step};
    if (!source->options.frames)
        ticket->missing_before = frames_missing_before(&source->frames, source->step, position);
    if (source->left_out)
        mark_as_chunk(source, ticket);
    return place_in_chunk(&source->options, &source->listed_places, position, 1, ticket);
}

static void skip_unneeded(Source *source) {
    while (source->position < source->frames.count && !place_on_disk(source, source->position, &(Ticket){0}))
        source->position++;
}

static bool next_of_sequence(Source *source, Frame **next, Ticket *ticket, Error *error) {
    if (source->position == source->frames.count)
        return true;
    int number = source->frames.numbers[source->position];
    place_on_disk(source, source->position++, ticket);
    skip_unneeded(source);
    Ticket stored = {0}; // a file's own marks say nothing of this job
    *next = frame_load_numbered(source->name, number, source->stream, &stored, error);
    if (!*next && source->options.dry_run)
        *next = stand_in_for_bad_input(source, number, ticket, error);
    ticket->crowded = stored.crowded;
    ticket->contents = stored.contents;
    ticket->record = stored.record;
    return *next;
}

static bool stream_goes_on(Source *source, int milliseconds) {
    // Other readers ignore stray bytes at the end of a file, so files that have them are about.
    return stream_has_more(&source->stream, milliseconds) &&
           (!source->is_file || stream_at_frame(&source->stream));
}

static bool end_stream(Source *source, Error *error) {
    if (source->promised)
        return error_set(error,
                         "%s: ended after %d frames, though more were to follow; an earlier stage failed",
                         source->name, source->position);
    frame_list_normalize(&source->frames);
    if (!source->options.frames)
        warn_of_holes(source->name, &source->frames);
    frame_list_free(&source->frames);
    return true;
}

// Frames without numbers take those of --frames in turn, or count from 1.
static void number_frame(const Source *source, Frame *frame, bool is_alone) {
    const FrameList *listed = source->options.frames;
    if (source->is_file && is_alone && path_frame_number(source->name, &frame->number))
        frame->numbered = true;
    if (!frame->numbered && listed) {
        frame->number =
            source->position < listed->count ? listed->numbers[source->position] : LIMIT_FRAME_NUMBER;
        frame->numbered = true;
    } else if (!frame->numbered) {
        frame->number = source->position + 1;
    }
}

static bool next_of_stream(Source *source, Frame **next, Ticket *ticket, Error *error) {
    if (source->position && !stream_goes_on(source, -1))
        return end_stream(source, error);
    if (!source->position && !source->is_file && !stream_has_more(&source->stream, -1))
        return error_set(error, "%s: is empty; an earlier stage failed or sent nothing", source->name);
    Frame *frame = *next = frame_read(&source->stream, source->name, ticket, error);
    if (!frame)
        return false;
    source->promised = ticket->more_follow;
    if (!ticket->piped)
        ticket->more_follow = stream_goes_on(source, PATIENCE_MILLISECONDS);
    number_frame(source, frame, !source->position && !ticket->more_follow);
    if (!ticket->piped && frame->numbered)
        APPEND(source->frames.numbers, source->frames.count, frame->number);
    source->position++;
    return true;
}

// With --frames, a stream's other frames are dropped, and each listed one must come, in order.
static bool next_listed_of_stream(Source *source, Frame **next, Ticket *ticket, Error *error) {
    const FrameList *listed = source->options.frames;
    for (;; source->left_out = true) {
        if (!next_of_stream(source, next, ticket, error))
            return false;
        if (!*next ||
            place_in_chunk(&source->options, listed, (*next)->number, max_int(ticket->step, 1), ticket))
            break;
        frame_free(*next);
        *next = NULL;
    }
    const Frame *frame = *next;
    if (source->listed_found < listed->count) {
        int awaited = listed->numbers[source->listed_found];
        if (!frame || frame->number > awaited)
            return error_set(error, "%s: frame %d is missing; leave it out of --frames", source->name,
                             awaited);
        source->listed_found += frame->number == awaited;
    }
    ticket->frames_left = ticket->missing_before = 0;
    if (source->left_out || ticket->preroll)
        mark_as_chunk(source, ticket);
    return true;
}

// They are hashed before they are read, so that one that changes in between leaves the output stale.
static void add_side_inputs(const SourceOptions *options, const Frame *frame, Ticket *ticket) {
    for (const char *const *pattern = options->side_inputs; options->wants_contents && pattern && *pattern;
         pattern++) {
        char *path = pattern_find(*pattern, frame->number);
        ticket->contents = digest_join(ticket->contents, path ? digest_of_path(path) : (Digest){0});
        memory_free(path);
    }
}

static bool load_companions(const RoleChoices *roles, Frame *frame, Error *error) {
    _Static_assert((int)ROLE_COUNT <= (int)FRAME_COMPANIONS, "a frame needs a companion for each role");
    for (int role = 0; roles && role < ROLE_COUNT; role++)
        if (roles->files[role] &&
            !(frame->companions[role] = frame_load_numbered(
                  roles->files[role], frame->number, (Stream){.accept_png = true}, &(Ticket){0}, error)))
            return false;
    return true;
}

// Errors wait for source_next, so that the frames before a bad one are still finished.
static void fetch(void *argument) {
    Source *source = argument;
    bool (*next)(Source *, Frame **, Ticket *, Error *) = source->is_sequence      ? next_of_sequence
                                                          : source->options.frames ? next_listed_of_stream
                                                                                   : next_of_stream;
    source->next = NULL;
    source->failed = !next(source, &source->next, &source->ticket, &source->error);
    if (source->failed || !source->next)
        return;
    add_side_inputs(&source->options, source->next, &source->ticket);
    source->ticket.dry |= source->options.dry_run;
    if (!source->ticket.dry)
        source->failed = !load_companions(source->options.roles, source->next, &source->error);
}

// Preroll counts frames on disk, so that it also works for a shot rendered on twos.
static void place_listed_frames(Source *source) {
    const FrameList *listed = source->options.frames ? source->options.frames : &source->frames;
    Error error;
    for (int index = 0; index < listed->count; index++) {
        int place = frame_list_index(&source->frames, listed->numbers[index]);
        if (place < 0 && !report_missing_frame(source->name, listed->numbers[index], &error))
            fail("%s", error.message);
        APPEND(source->listed_places.numbers, source->listed_places.count, place);
    }
    source->left_out = listed->count < source->frames.count;
}

static void open_sequence(Source *source) {
    Error error;
    if (!pattern_scan(source->name, &source->frames, &error))
        fail("%s: %s", source->name, error.message);
    if (!source->frames.count && !source->options.frames)
        fail("%s: no frame on disk matches this pattern", source->name);
    place_listed_frames(source);
    source->step = frame_list_step(&source->frames);
    if (!source->options.frames)
        warn_of_holes(source->name, &source->frames);
    source->stream.header_only = source->options.dry_run;
    skip_unneeded(source);
}

static void open_stream(Source *source, bool standard) {
    int descriptor = standard ? STDIN_FILENO : open(source->name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        fail("%s: cannot read: %s", source->name, strerror(errno));
    if (isatty(descriptor))
        fail_usage("no input; name a file or pipe frames in (see --help)");
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE); // fewer switches between the stages; harmless if refused
    source->is_file = descriptor_identity(descriptor).inode;
    source->stream.descriptor = descriptor;
}

Source *source_open(const char *name, const SourceOptions *options) {
    Source *source = NEW(Source);
    bool standard = strcmp(name, "-") == 0;
    source->name = string_copy(standard ? "standard input" : name);
    source->options = *options;
    source->stream = (Stream){.accept_png = options->accept_png,
                              .demand = options->demand,
                              .working_bytes_per_pixel = options->working_bytes_per_pixel,
                              .working_bytes = options->working_bytes,
                              .wants_digest = options->wants_contents};
    source->is_sequence = pattern_is_sequence(name);
    if (source->is_sequence)
        open_sequence(source);
    else
        open_stream(source, standard);
    return source;
}

Frame *source_next(Source *source, Ticket *ticket) {
    if (source->reading_ahead)
        worker_wait(&source->worker);
    else
        fetch(source);
    if (source->failed)
        fail("%s", source->error.message);
    Frame *frame = source->next;
    source->next = NULL;
    if (ticket)
        *ticket = source->ticket;
    bool goes_on = source->is_sequence
                       ? source->position < source->frames.count
                       : source->ticket.more_follow || source->ticket.preroll < source->ticket.margin;
    double largest = source->options.largest_read_ahead;
    source->reading_ahead =
        frame && goes_on && !source->ticket.crowded && !(largest && frame_size(frame) > largest);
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
    frame_list_free(&source->frames);
    frame_list_free(&source->listed_places);
    memory_free(source->name);
    memory_free(source);
}
