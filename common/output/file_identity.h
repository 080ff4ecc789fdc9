// One file under any of its names.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t device, inode, modified; // all 0 for anything but a regular file
} FileIdentity;

FileIdentity file_identity(const char *path);
FileIdentity descriptor_identity(int descriptor);
// Calls `visit` with each file on disk that a path or a pattern names.
void each_file_named(const char *name, void (*visit)(FileIdentity));

// The absolute name, with links and dots resolved as far as the folders exist. The caller frees it.
char *path_resolved(const char *path);
