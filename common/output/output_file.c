#include "output/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "output/later_stages.h"
#include "output/protected.h"
#include "output/temporaries.h"

struct OutputFile {
    int descriptor;
    char *path, *temporary; // no temporary when written in place
};

static _Noreturn void cannot(const char *verb, const char *path) {
    fail("%s: cannot %s: %s", path, verb, strerror(errno));
}

static void make_folders(const char *path) {
    char *folder = string_copy(path);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            cannot("make its folder", path);
        *slash = '/';
    }
    memory_free(folder);
}

bool output_is_stream(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static void open_temporary(OutputFile *file, const char *path) {
    struct stat old;
    char resolved[PATH_MAX];
    bool replacing = stat(path, &old) == 0;
    // A link keeps pointing at the file that is replaced, and a read-only file stays as it is.
    if (replacing && (!realpath(path, resolved) || access(path, W_OK) != 0))
        cannot("write", path);
    file->path = string_copy(replacing ? resolved : path);
    make_folders(file->path);
    file->descriptor = temporary_create(file->path, &file->temporary);
    if (replacing && file->descriptor >= 0)
        fchmod(file->descriptor, old.st_mode & 0777);
}

OutputFile *output_file_open(const char *path) {
    if (!*path)
        fail_usage("the name of an output is empty");
    refuse_if_protected(path);
    refuse_if_read_later(path);
    OutputFile *file = NEW(OutputFile);
    if (strcmp(path, "-") == 0) {
        file->path = string_copy("standard output");
        file->descriptor = STDOUT_FILENO;
        fflush(stdout);
    } else if (output_is_stream(path)) {
        file->path = string_copy(path);
        file->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        open_temporary(file, path);
    }
    if (file->descriptor < 0)
        cannot("write", path);
    return file;
}

int output_file_descriptor(const OutputFile *file) {
    return file->descriptor;
}

void output_file_write(OutputFile *file, struct iovec *pieces, size_t count) {
    while (count) {
        ssize_t written = writev(file->descriptor, pieces, count < IOV_MAX ? (int)count : IOV_MAX);
        if (written < 0) {
            if (errno != EINTR && errno != EAGAIN)
                cannot("write", file->path);
            poll(&(struct pollfd){.fd = file->descriptor, .events = POLLOUT}, 1, -1);
            continue;
        }
        size_t left = (size_t)written;
        for (; count && left >= pieces->iov_len; pieces++, count--)
            left -= pieces->iov_len;
        if (count)
            *pieces = (struct iovec){(char *)pieces->iov_base + left, pieces->iov_len - left};
    }
}

void output_file_commit(OutputFile *file) {
    // Network file systems report a full disk only now.
    if (file->descriptor != STDOUT_FILENO && close(file->descriptor) != 0)
        cannot("write", file->path);
    if (file->temporary) {
        if (rename(file->temporary, file->path) != 0)
            cannot("write", file->path);
        temporary_forget(file->temporary);
    }
    memory_free(file->path);
    memory_free(file);
}

void output_file_save(const char *path, const void *bytes, size_t size) {
    OutputFile *file = output_file_open(path);
    output_file_write(file, &(struct iovec){(void *)bytes, size}, 1);
    output_file_commit(file);
}
