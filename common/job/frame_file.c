#include "job/frame_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/threads.h"
#include "job/marks.h"
#include "job/sidecars.h"
#include "output/file_identity.h"
#include "output/protected.h"
#include "sequence/pattern.h"

Frame *frame_read(Stream *stream, const char *name, Ticket *ticket, Error *error) {
    double start = seconds_now();
    Frame *frame = frame_new(name);
    if (!stream_read(stream, frame, error)) {
        frame_free(frame);
        error_prefix(error, name);
        return NULL;
    }
    Buffer files;
    *ticket = marks_take(frame, &files);
    // A file may have been saved from a pipe long ago, and edited since.
    bool is_file = descriptor_identity(stream->descriptor).inode, is_live = ticket->piped && !is_file;
    if (is_live)
        protect_listed(&files);
    memory_free(files.bytes);
    if (is_file)
        sidecars_anchor(frame, stream->descriptor == STDIN_FILENO ? "/dev/stdin" : name);
    ticket->contents = is_live ? ticket->record.everything : stream->digest;
    ticket->crowded = stream->crowded;
    step_done("read", &start);
    return frame;
}

static Frame *load(const char *path, Stream stream, Ticket *ticket, Error *error) {
    stream.descriptor = open(path, O_RDONLY | O_CLOEXEC);
    stream.is_whole_file = true;
    if (stream.descriptor < 0) {
        error_set(error, "%s: cannot read: %s", path, strerror(errno));
        return NULL;
    }
    Frame *frame = frame_read(&stream, path, ticket, error);
    stream_close(&stream);
    close(stream.descriptor);
    return frame;
}

Frame *frame_load(const char *path, Error *error) {
    return load(path, (Stream){.accept_png = true}, &(Ticket){0}, error);
}

bool report_missing_frame(const char *pattern, int number, Error *error) {
    char *path = pattern_path(pattern, number);
    error_set(error, "%s: frame %d is missing; render it, or leave it out of --frames", path, number);
    memory_free(path);
    return false;
}

Frame *frame_load_numbered(const char *pattern, int number, Stream stream, Ticket *ticket, Error *error) {
    char *path = pattern_find(pattern, number);
    Frame *frame = NULL;
    if (path)
        frame = load(path, stream, ticket, error);
    else
        report_missing_frame(pattern, number, error);
    memory_free(path);
    if (frame) {
        frame->number = number;
        frame->numbered = true;
    }
    return frame;
}

Frame *frame_load_beside(const char *pattern, const Frame *frame) {
    Error error;
    Frame *beside =
        frame_load_numbered(pattern, frame->number, (Stream){.accept_png = true}, &(Ticket){0}, &error);
    if (!beside)
        fail("%s", error.message);
    return beside;
}
