#include "suite.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/worker.h"
#include "job/frame_file.h"
#include "selection.h"

bool path_is_folder(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool has_extension(const char *path, const char *const *extensions) {
    const char *extension = strrchr(path, '.');
    while (extension && *extensions && strcasecmp(extension, *extensions) != 0)
        extensions++;
    return extension && *extensions;
}

bool path_is_picture(const char *path) {
    return has_extension(path, (const char *const[]){".exr", ".sxr", ".png", NULL});
}

// A link that leads nowhere is listed, so that it fails when it is read.
static void list_folder(Suite *suite, const char *folder, int side) {
    static const char *const foreign[] = {".jpg", ".jpeg", ".tif", ".tiff", ".dpx",
                                          ".hdr", ".tga",  ".pfm", NULL};
    char *root = string_copy(folder);
    size_t length = strlen(root);
    while (length > 1 && root[length - 1] == '/')
        root[--length] = 0;
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
            fail("%s: cannot read: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (kind != FTS_F && kind != FTS_SLNONE)
            continue;
        else if (has_extension(entry->fts_name, foreign))
            WARNING_ONCE("%s: left out, like every file that is neither EXR nor PNG", entry->fts_path);
        else if (path_is_picture(entry->fts_name)) {
            SuiteCase found = {string_copy(entry->fts_path + length + (entry->fts_path[length] == '/'))};
            found.files[side] = string_copy(entry->fts_path);
            APPEND(suite->cases, suite->count, found);
        }
    }
    if (!walk || errno)
        fail("%s: cannot read: %s", folder, strerror(errno));
    fts_close(walk);
    memory_free(root);
}

static int compare_cases(const void *a, const void *b) {
    return strverscmp(((const SuiteCase *)a)->path, ((const SuiteCase *)b)->path);
}

Suite suite_list(const char *test, const char *reference) {
    Suite suite = {0};
    list_folder(&suite, test, 0);
    list_folder(&suite, reference, 1);
    if (!suite.count)
        fail("%s: neither this folder nor %s holds an EXR or PNG file", test, reference);
    qsort(suite.cases, (size_t)suite.count, sizeof *suite.cases, compare_cases);
    SuiteCase *last = suite.cases;
    for (SuiteCase *next = last + 1; next < suite.cases + suite.count; next++) {
        if (strcmp(last->path, next->path) != 0) {
            *++last = *next;
            continue;
        }
        int side = next->files[1] != NULL;
        last->files[side] = next->files[side];
        memory_free(next->path);
    }
    suite.count = (int)(last - suite.cases) + 1;
    return suite;
}

void suite_free(Suite *suite) {
    for (int index = 0; index < suite->count; index++) {
        memory_free(suite->cases[index].path);
        memory_free(suite->cases[index].files[0]);
        memory_free(suite->cases[index].files[1]);
    }
    for (int index = 0; index < suite->name_count; index++)
        memory_free(suite->names[index].name);
    memory_free(suite->cases);
    memory_free(suite->names);
}

typedef struct {
    const char *path;
    Stream stream;
    Frame *frame;
    Error error;
} Reading;

// Not through a Source, which would take a # in the name for a pattern, and end the tool at a damaged file.
static void read_file(void *argument) {
    Reading *reading = argument;
    Stream *stream = &reading->stream;
    stream->descriptor = open(reading->path, O_RDONLY | O_CLOEXEC);
    if (stream->descriptor < 0) {
        error_set(&reading->error, "%s: cannot read: %s", reading->path, strerror(errno));
        return;
    }
    reading->frame = frame_read(stream, reading->path, &(Ticket){0}, &reading->error);
    if (reading->frame && stream_has_more(stream, -1) && stream_at_frame(stream)) {
        error_set(&reading->error, "%s: holds several frames; compare it by itself", reading->path);
        frame_free(reading->frame);
        reading->frame = NULL;
    }
    stream_close(stream);
    close(stream->descriptor);
}

bool suite_read(const SuiteCase *test_case, double working_bytes_per_pixel, Frame *frames[2],
                FrameResult *result) {
    Stream stream = {.accept_png = true, .working_bytes_per_pixel = working_bytes_per_pixel};
    Reading readings[2] = {{test_case->files[0], stream}, {test_case->files[1], stream}};
    Worker worker = {0};
    worker_run(&worker, read_file, &readings[1]);
    read_file(&readings[0]);
    worker_wait(&worker);
    worker_stop(&worker);
    bool good = readings[0].frame && readings[1].frame;
    for (int side = 0; side < 2; side++) {
        frames[side] = readings[side].frame;
        if (!frames[side])
            result_add_failure(result, string_copy(readings[side].error.message));
        if (!good)
            frame_free(frames[side]);
    }
    return good;
}

// The length of what comes before the last number in the file's name; the whole length if there is none.
static size_t stem_length(const char *path) {
    const char *end = strrchr(path, '.'), *start = end;
    while (start > path && start[-1] >= '0' && start[-1] <= '9')
        start--;
    return start < end && start > path && strchr("._", start[-1]) ? (size_t)(start - path) : strlen(path);
}

bool paths_share_shot(const char *path, const char *other) {
    size_t length = stem_length(path);
    return length == stem_length(other) && strncmp(path, other, length) == 0 &&
           strcmp(strrchr(path, '.'), strrchr(other, '.')) == 0;
}

void suite_note_names(Suite *suite, const Pairing *pairing) {
    for (int index = 0; index < 2 * pairing->pair_count; index++) {
        const ChannelName *name = &pairing->pairs[index / 2].names[index % 2];
        int known = 0;
        while (known < suite->name_count &&
               (suite->names[known].main != name->main || strcmp(suite->names[known].name, name->name) != 0))
            known++;
        if (known == suite->name_count)
            APPEND(suite->names, suite->name_count, (ChannelName){string_copy(name->name), name->main});
    }
}

void suite_check_names(const Suite *suite, const char *origin, const PairingRules *rules,
                       const Thresholds *thresholds) {
    char *unused = rules->only ? layers_find_unused(rules->only, suite->names, suite->name_count) : NULL;
    if (unused)
        fail("%s: --only names '%s', which no file has; exrprobe lists the channels", origin, unused);
    thresholds_check_names(thresholds, suite->names, suite->name_count, origin);
}
