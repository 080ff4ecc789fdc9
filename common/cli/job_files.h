// What a command line says about files and settings: the tool's line of history, and what to protect.
#pragma once

#include "cli/shared_options.h"
#include "kernels/digest.h"

typedef struct {
    char *history;            // this tool's line
    bool has_checksums;       // at the end of that line
    bool untraceable;         // an input cannot be read twice, so no output of this job ever counts as done
    const char **side_inputs; // patterns that give each frame a file of its own; ends with NULL
} JobFiles;

// Protects the inputs and outputs too, from this stage and from the others of its pipe.
JobFiles job_files_gather(const Tool *tool, const Arguments *arguments, const SharedSettings *settings);
// A file that every frame is made from.
void job_files_add_input(JobFiles *files, const char *path);
void job_files_add_checksum(JobFiles *files, Digest digest);
void job_files_free(JobFiles *files);
