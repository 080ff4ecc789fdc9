#include "output/file_identity.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "sequence/pattern.h"

// The time tells a file from a later one that got its inode.
static FileIdentity identity_of(const struct stat *status) {
    if (!S_ISREG(status->st_mode))
        return (FileIdentity){0};
    return (FileIdentity){status->st_dev, status->st_ino,
                          (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec};
}

FileIdentity file_identity(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? identity_of(&status) : (FileIdentity){0};
}

FileIdentity descriptor_identity(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? identity_of(&status) : (FileIdentity){0};
}

static void visit_if_regular(const char *path, void (*visit)(FileIdentity)) {
    FileIdentity file = path ? file_identity(path) : (FileIdentity){0};
    if (file.inode)
        visit(file);
}

void each_file_named(const char *name, void (*visit)(FileIdentity)) {
    FrameList frames = {0};
    if (!pattern_is_sequence(name) || !pattern_scan(name, &frames, &(Error){0}))
        visit_if_regular(name, visit);
    for (int index = 0; index < frames.count; index++) {
        char *path = pattern_find(name, frames.numbers[index]);
        visit_if_regular(path, visit);
        memory_free(path);
    }
    frame_list_free(&frames);
}

char *path_resolved(const char *path) {
    char real[PATH_MAX], *words = string_copy(path), *rest = words;
    char *resolved = string_copy(*path != '/' && realpath(".", real) && real[1] ? real : "");
    for (const char *word; (word = strsep(&rest, "/"));) {
        char *slash = strrchr(resolved, '/');
        if (strcmp(word, "..") == 0 && slash)
            *slash = '\0';
        if (!*word || strcmp(word, ".") == 0 || strcmp(word, "..") == 0)
            continue;
        string_append(&resolved, "/%s", word);
        if (realpath(resolved, real)) {
            *resolved = '\0';
            string_append(&resolved, "%s", real[1] ? real : "");
        }
    }
    memory_free(words);
    return resolved;
}
