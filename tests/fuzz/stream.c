// Stream framing, EXR headers and chunks, PNG, and the marks in a piped frame.
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "exr/exr.h"
#include "job/marks.h"
#include "job/stream.h"
#include "png/chunks.h"

// Whatever is read must also be fit to write.
static void check_header(Frame *frame) {
    Buffer files;
    Ticket ticket = marks_take(frame, &files);
    marks_put(frame, &ticket, &files);
    memory_free(files.bytes);
    size_t size;
    char *header = exr_format_header(frame, NULL, &size);
    require(exr_header_size(header, size) == size);
    memory_free(header);
}

static void fuzz(const char *bytes, size_t size) {
    char *text = NULL;
    png_check_chunks(bytes, size, RECORD_ATTRIBUTE, &text);
    memory_free(text);
    Stream stream = {memfd_create("fuzz", 0), .accept_png = true, .wants_digest = true};
    require(pwrite(stream.descriptor, bytes, size, 0) == (ssize_t)size);
    for (bool good = true; good;) {
        Error error;
        Frame *frame = frame_new("fuzz");
        good = stream_read(&stream, frame, &error);
        if (good)
            check_header(frame);
        frame_free(frame);
    }
    stream_close(&stream);
    close(stream.descriptor);
}
