#include "job/stream.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "channels/slim.h"
#include "exr/packed.h"
#include "job/marks.h"
#include "png/png.h"

#define PNG_MAGIC "\x89PNG"

enum { MAGIC_SIZE = 4, READ_AHEAD = 64 << 10, SLAB = 2 << 20, LARGEST_HEADER = 64 << 20 };
enum {
    FRAMES_IN_FLIGHT = 4,      // one read, one filtered, one written, and a margin
    SPARE_BYTES_PER_PIXEL = 12 // an added channel, its encoding, and the codec's scratch
};

static bool wait_for_bytes(const Stream *stream, int milliseconds) {
    struct pollfd watched = {.fd = stream->descriptor, .events = POLLIN};
    return poll(&watched, 1, milliseconds) != 0;
}

// One read, of at most `most` bytes.
static bool read_some(Stream *stream, size_t most) {
    stream->bytes = memory_resize(stream->bytes, stream->size + most);
    while (!stream->ended) {
        ssize_t count = read(stream->descriptor, stream->bytes + stream->size, most);
        if (count > 0) {
            stream->size += (size_t)count;
            return true;
        }
        if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
            wait_for_bytes(stream, -1);
        } else {
            stream->read_error = count < 0 ? errno : 0;
            stream->ended = true;
        }
    }
    return false;
}

// How much of a regular file is unread, and from where; -1 for anything else.
static off_t file_remainder(const Stream *stream, off_t *position) {
    struct stat status;
    if (fstat(stream->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    *position = lseek(stream->descriptor, 0, SEEK_CUR);
    return status.st_size > *position ? status.st_size - *position : 0;
}

// Copying from the page cache is the whole cost of an uncompressed frame, so all threads share it.
static void read_slabs(Stream *stream, off_t position, size_t slabs) {
    bool whole = true;
#pragma omp parallel for schedule(static) reduction(&& : whole)
    for (size_t slab = 0; slab < slabs; slab++)
        whole = pread(stream->descriptor, stream->bytes + stream->size + slab * SLAB, SLAB,
                      position + (off_t)(slab * SLAB)) == SLAB &&
                whole;
    if (whole && lseek(stream->descriptor, (off_t)(slabs * SLAB), SEEK_CUR) >= 0)
        stream->size += slabs * SLAB;
}

// Each frame of a shot has another size. In coarse steps, one that is a little larger still fits the last
// one's block.
static size_t room_for(const Stream *stream, size_t size) {
    size_t step = 1;
    while (step < size / 16 && !stream->crowded)
        step *= 2;
    return (size + step - 1) / step * step;
}

// Reads until there are `size` bytes, and leaves room for `spare` more, so that the next call need not move
// them.
static bool need(Stream *stream, size_t size, size_t spare) {
    if (stream->size >= size)
        return true;
    off_t position = 0, remainder = size - stream->size > READ_AHEAD ? file_remainder(stream, &position) : -1;
    if (remainder >= 0 && (size_t)remainder < size - stream->size)
        return false;
    stream->bytes = memory_resize(stream->bytes, room_for(stream, size + spare));
    if (remainder >= 0 && size - stream->size >= 2 * (size_t)SLAB)
        read_slabs(stream, position, (size - stream->size) / SLAB);
    while (stream->size < size && read_some(stream, size - stream->size)) {
    }
    return stream->size >= size;
}

static bool cut_short(const Stream *stream, Error *error) {
    if (stream->read_error)
        return error_set(error, "cannot read: %s", strerror(stream->read_error));
    return error_set(error, "is cut short; it is still being written, or what wrote it failed");
}

// Hands over the first `size` bytes, and keeps whatever was read beyond them.
static char *take(Stream *stream, size_t size) {
    char *taken = stream->bytes;
    stream->size -= size;
    stream->bytes = stream->size ? memory_copy(taken + size, stream->size) : NULL;
    return taken;
}

static bool read_exr_header(Stream *stream, Frame *frame, ExrLayout *layout, Error *error) {
    size_t size;
    while (!(size = exr_header_size(stream->bytes, stream->size))) {
        if (stream->size > LARGEST_HEADER)
            return error_set(error, "its header is damaged, or over the limit of %d MB",
                             LARGEST_HEADER >> 20);
        if (!read_some(stream, READ_AHEAD + stream->size))
            return cut_short(stream, error);
    }
    return exr_parse_header(stream->bytes, size, frame, layout, error);
}

static bool admit(Stream *stream, const Frame *frame, const ExrLayout *layout, Error *error) {
    Box largest = {0};
    for (int number = 0; number < frame->part_count; number++) {
        Box window = frame->parts[number]->data_window;
        if ((double)window.width * window.height > (double)largest.width * largest.height)
            largest = window;
    }
    char what[64];
    snprintf(what, sizeof what, "a %dx%d frame", largest.width, largest.height);
    double pixels = (double)largest.width * largest.height;
    double working = stream->working_bytes ? stream->working_bytes(frame, largest)
                                           : stream->working_bytes_per_pixel * pixels;
    // Decoding and encoding each hold the frame twice, but not while the tool works.
    double needed = (double)layout->tables_end + frame_size(frame) +
                    fmax(frame_size(frame) + SPARE_BYTES_PER_PIXEL * pixels, working);
    stream->crowded = FRAMES_IN_FLIGHT * needed > (double)memory_limit();
    return memory_admits(needed, what, error);
}

// `start` is where its sizes end.
static bool read_last_deep_chunk(Stream *stream, size_t start, size_t *end, Error *error) {
    const char *sizes = stream->bytes + start - EXR_DEEP_SIZES;
    uint64_t table = load_uint64(sizes), samples = load_uint64(sizes + 8);
    if (!memory_admits((double)start + (double)table + (double)samples, "the file", error))
        return false;
    *end = start + table + samples;
    return need(stream, *end, 0) || cut_short(stream, error);
}

// Reads up to the end of the last chunk, and says where that is.
static bool read_exr_chunks(Stream *stream, const Frame *frame, const ExrLayout *layout, size_t *end,
                            Error *error) {
    assert(layout->parts); // the header was good
    if (!need(stream, layout->tables_end, 0))
        return cut_short(stream, error);
    uint64_t last = 0;
    int last_part = 0;
    bool any_deep = false;
    for (int number = 0; number < layout->part_count; number++) {
        any_deep |= layout->parts[number].deep;
        for (int64_t index = 0; index < layout->parts[number].chunk_count; index++) {
            uint64_t offset =
                load_uint64(stream->bytes + layout->parts[number].table + index * sizeof offset);
            if (offset < layout->tables_end) // writers fill in the table last
                return cut_short(stream, error);
            if (offset > last) {
                last = offset;
                last_part = number;
            }
        }
    }
    // No chunk is stored larger than it is raw, and all the levels of a rip map are under 9 times the first.
    const PartLayout *part = &layout->parts[last_part];
    size_t prefix = exr_chunk_prefix(part);
    size_t largest =
        part_pixel_size(frame->parts[last_part]) * (size_t)part->chunk_width * (size_t)part->chunk_height;
    if (!any_deep && (double)last > 9 * frame_size(frame) + 4.0 * (double)layout->tables_end + SLAB)
        return error_set(error, "has a damaged chunk table; render or copy it again");
    if (!memory_admits((double)last, "the file", error))
        return false;
    if (!need(stream, last + prefix, part->deep ? SLAB + last / 16 : largest))
        return cut_short(stream, error);
    if (part->deep)
        return read_last_deep_chunk(stream, last + prefix, end, error);
    size_t size = (uint32_t)load_int32(stream->bytes + last + prefix - 4);
    if (size > 2 * largest + READ_AHEAD)
        return error_set(error, "has a damaged last chunk; render or copy it again");
    *end = last + prefix + size;
    return need(stream, *end, 0) || cut_short(stream, error);
}

// Call once the frame's `size` bytes are in.
static Digest digest_frame(const Stream *stream, const Frame *frame, size_t size) {
    off_t position, remainder = file_remainder(stream, &position);
    if (remainder < 0 && marks_are_piped(frame))
        return (Digest){0};
    if (stream->header_only || (stream->is_whole_file && (remainder > 0 || stream->size > size)))
        return digest_of_file(stream->descriptor, 0);
    return digest_of_bytes(stream->bytes, size);
}

static bool unpack(const Stream *stream, Frame *frame, double size, bool is_direct, Error *error) {
    if (stream->demand)
        return demand_unpack(stream->demand, frame, size, is_direct, error);
    for (int number = 0; number < frame->part_count; number++)
        if (!exr_unpack_part(frame->parts[number], NULL, false, error))
            return false;
    return true;
}

static bool read_exr(Stream *stream, Frame *frame, Error *error) {
    ExrLayout layout = {0};
    size_t size = 0;
    bool good = read_exr_header(stream, frame, &layout, error) && admit(stream, frame, &layout, error) &&
                (stream->header_only || read_exr_chunks(stream, frame, &layout, &size, error));
    stream->header_size = layout.header_size;
    bool was_asked = good && stream->demand && demand_was_posted(stream->demand);
    bool is_slim = was_asked && frame_is_slim(frame),
         is_direct = is_slim || (was_asked && marks_are_direct(frame));
    if (good && stream->wants_digest)
        stream->digest = is_slim ? (Digest){0} : digest_frame(stream, frame, size);
    if (good && !stream->header_only) {
        double whole_size = frame_size(frame);
        char *bytes = take(stream, size);
        good = exr_attach(bytes, size, &layout, frame, error) && (!is_slim || slim_restore(frame, error));
        memory_free(bytes);
        good = good && unpack(stream, frame, whole_size, is_direct, error);
    }
    memory_free(layout.parts);
    return good;
}

// After its signature a PNG is chunks of length, type, data and checksum, up to the one named IEND.
static bool read_png(Stream *stream, Frame *frame, Error *error) {
    size_t size = 8;
    for (bool last = false; !last;) {
        if (!need(stream, size + 8, 0))
            return cut_short(stream, error);
        last = memcmp(stream->bytes + size + 4, "IEND", 4) == 0;
        size += 12 + (size_t)__builtin_bswap32((uint32_t)load_int32(stream->bytes + size));
        if (!memory_admits(2.0 * (double)size, "the file", error))
            return false;
    }
    if (!need(stream, size, 0))
        return cut_short(stream, error);
    char *bytes = take(stream, size);
    frame->format = FORMAT_PNG;
    bool good = png_decode(bytes, size, frame, error);
    memory_free(bytes);
    return good;
}

static bool starts_with(Stream *stream, const char *magic) {
    need(stream, MAGIC_SIZE, 0);
    return stream->size &&
           memcmp(stream->bytes, magic, stream->size < MAGIC_SIZE ? stream->size : MAGIC_SIZE) == 0;
}

bool stream_at_frame(Stream *stream) {
    return starts_with(stream, EXR_MAGIC) || starts_with(stream, PNG_MAGIC);
}

bool stream_read(Stream *stream, Frame *frame, Error *error) {
    if (starts_with(stream, EXR_MAGIC))
        return read_exr(stream, frame, error);
    if (starts_with(stream, PNG_MAGIC))
        return stream->accept_png
                   ? read_png(stream, frame, error)
                   : error_set(error, "is a PNG, not an EXR file; give the renderer's linear output");
    if (stream->read_error)
        return cut_short(stream, error);
    return error_set(error, stream->size ? "is not an EXR file" : "is empty");
}

bool stream_has_more(Stream *stream, int milliseconds) {
    return stream->size ||
           (!stream->ended && wait_for_bytes(stream, milliseconds) && read_some(stream, MAGIC_SIZE)) ||
           stream->read_error;
}

void stream_close(Stream *stream) {
    memory_free(stream->bytes);
    stream->bytes = NULL;
    stream->size = 0;
}
