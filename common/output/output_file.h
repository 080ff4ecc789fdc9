// A file that appears whole or not at all, even if the tool is killed or the disk fills.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

typedef struct OutputFile OutputFile;

// Makes missing folders. "-" is standard output, and devices and FIFOs are written in place.
// These end the tool on any failure, leaving the old file as it was.
OutputFile *output_file_open(const char *path);
void output_file_write(OutputFile *file, struct iovec *pieces, size_t count); // uses the pieces up
void output_file_commit(OutputFile *file);

// Whether output_file_open would write this in place.
bool output_is_stream(const char *path);
int output_file_descriptor(const OutputFile *file);

// All three steps, for reports and pictures.
void output_file_save(const char *path, const void *bytes, size_t size);
