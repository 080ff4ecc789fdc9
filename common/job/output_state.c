#include "job/output_state.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "job/checksum.h"
#include "job/stream.h"
#include "png/chunks.h"

static OutputState compare(const char *stored_text, const Record *wanted) {
    Record stored = record_parse(stored_text);
    if (!digest_is_known(stored.everything))
        return OUTPUT_STALE;
    if (stored.settings != wanted->settings)
        return OUTPUT_DIFFERENT;
    return memcmp(&stored.everything, &wanted->everything, sizeof(Digest)) == 0 ? OUTPUT_DONE : OUTPUT_STALE;
}

static OutputState png_state(const char *path, const Record *record) {
    char *bytes, *text = NULL;
    size_t size;
    if (!file_read(path, memory_limit() / 4, &bytes, &size, &(Error){0}))
        return OUTPUT_DAMAGED;
    OutputState state =
        png_check_chunks(bytes, size, RECORD_ATTRIBUTE, &text) ? compare(text, record) : OUTPUT_DAMAGED;
    memory_free(text);
    memory_free(bytes);
    return state;
}

static OutputState exr_state(const char *path, const Record *record) {
    Stream stream = {open(path, O_RDONLY | O_CLOEXEC), .header_only = true};
    if (stream.descriptor < 0)
        return OUTPUT_DAMAGED;
    Frame *frame = frame_new(path);
    OutputState state = OUTPUT_DAMAGED;
    if (stream_read(&stream, frame, &(Error){0}))
        state = compare(attributes_string(&frame->parts[0]->attributes, RECORD_ATTRIBUTE), record);
    if (state == OUTPUT_DONE && !checksum_holds(frame, stream.descriptor, stream.header_size))
        state = OUTPUT_DAMAGED;
    frame_free(frame);
    stream_close(&stream);
    close(stream.descriptor);
    return state;
}

OutputState output_state(const char *path, FileFormat format, const Record *record) {
    if (access(path, F_OK) != 0)
        return OUTPUT_MISSING;
    return format == FORMAT_PNG ? png_state(path, record) : exr_state(path, record);
}

const char *output_state_name(OutputState state) {
    static const char *const names[] = {
        [OUTPUT_DONE] = "done",        [OUTPUT_STALE] = "stale",     [OUTPUT_DIFFERENT] = "different",
        [OUTPUT_DAMAGED] = "damaged",  [OUTPUT_MISSING] = "missing", [OUTPUT_BAD_INPUT] = "bad-input",
        [OUTPUT_NO_INPUT] = "no-input"};
    return names[state];
}
