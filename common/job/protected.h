// The files that a job reads, and so must not write.
#pragma once

#include <time.h>

#include "image/frame.h"

static inline uint64_t nanoseconds_of(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// Zeroes for anything but a regular file.
FileIdentity file_identity(const char *path);
FileIdentity descriptor_identity(int descriptor);

void protect_file(FileIdentity file);
// Ends the tool if `path` ("-" for standard output) is protected.
void refuse_if_protected(const char *path);
