#include "job/protected.h"

#include <pthread.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *protected_files;

// The time tells a file from a later one that got its inode.
static FileIdentity identity_of(const struct stat *status) {
    if (!S_ISREG(status->st_mode))
        return (FileIdentity){0};
    return (FileIdentity){status->st_dev, status->st_ino, nanoseconds_of(status->st_mtim)};
}

FileIdentity file_identity(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? identity_of(&status) : (FileIdentity){0};
}

FileIdentity descriptor_identity(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 ? identity_of(&status) : (FileIdentity){0};
}

static int compare_identities(const void *a, const void *b) {
    return memcmp(a, b, sizeof(FileIdentity));
}

void protect_file(FileIdentity file) {
    if (!file.inode)
        return;
    FileIdentity *copy = memory_copy(&file, sizeof file);
    pthread_mutex_lock(&lock);
    FileIdentity **stored = tsearch(copy, &protected_files, compare_identities);
    if (!stored || *stored != copy)
        memory_free(copy);
    pthread_mutex_unlock(&lock);
}

void refuse_if_protected(const char *path) {
    bool standard = strcmp(path, "-") == 0;
    FileIdentity file = standard ? descriptor_identity(STDOUT_FILENO) : file_identity(path);
    pthread_mutex_lock(&lock);
    bool found = tfind(&file, &protected_files, compare_identities);
    pthread_mutex_unlock(&lock);
    if (found)
        fail("%s: is also an input; write to another name", standard ? "standard output" : path);
}
