// The options that every tool has, as far as its traits call for them.
#pragma once

#include "cli/tool.h"
#include "renderers/roles.h"

typedef struct {
    const char *output, *tee, *frames, *max_memory;
    TextList keep, drop;
    int compression, format, preroll, threads, help;
    bool skip_existing, dry_run, again, progress, verbose, version;
} SharedSettings;

// Parses the whole command line, and answers --help and --version. Call it once.
Arguments shared_options_parse(const Tool *tool, int argc, char **argv, SharedSettings *settings,
                               RoleChoices *roles);
// "512M", "8G", or a number of bytes.
size_t parse_memory_size(const char *text);
