#include "job/output_state.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "job/history.h"
#include "job/protected.h"
#include "job/source.h"

// An input dated in the future says nothing, and would stay newer however often its frame was made.
static bool is_older(const struct stat *output, FileIdentity input) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds_of(output->st_ctim) < input.modified && input.modified <= nanoseconds_of(now);
}

OutputState output_state(const char *path, const Frame *frame) {
    refuse_if_protected(path);
    struct stat status;
    if (stat(path, &status) != 0)
        return OUTPUT_MISSING;
    Error error;
    Frame *existing = frame_load(path, &error);
    OutputState state = !existing                                              ? OUTPUT_DAMAGED
                        : strcmp(history_of(existing), history_of(frame)) != 0 ? OUTPUT_DIFFERENT
                        : is_older(&status, frame->source_file)                ? OUTPUT_STALE
                                                                               : OUTPUT_DONE;
    frame_free(existing);
    return state;
}

const char *output_state_name(OutputState state) {
    static const char *const names[] = {
        [OUTPUT_DONE] = "done",       [OUTPUT_STALE] = "stale",     [OUTPUT_DIFFERENT] = "different",
        [OUTPUT_DAMAGED] = "damaged", [OUTPUT_MISSING] = "missing", [OUTPUT_BAD_INPUT] = "bad-input"};
    return names[state];
}
