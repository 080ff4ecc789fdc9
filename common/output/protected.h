// The files that this stage of a pipe and those before it read or save, and that it so must not write.
#pragma once

#include "base/memory.h"

// These take a path or a pattern. For an input, "-" is standard input.
void protect_input(const char *name);
void protect_output(const char *name);

// All of them, for the next stage's protect_listed. The caller frees the bytes.
Buffer protected_list(void);
void protect_listed(const Buffer *list);

// Ends the tool if `path` ("-" for standard output) is any file but this stage's own output.
void refuse_if_protected(const char *path);
