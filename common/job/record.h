// What an output was made from and with. Two outputs with equal records are the same picture.
#pragma once

#include "kernels/digest.h"

#define RECORD_ATTRIBUTE "postlens/madeFrom"

// Unknown, and so equal to none, where an input could not be read twice, as from a FIFO.
typedef struct {
    uint64_t settings; // of the history, to tell the user which of the two has changed
    Digest everything; // of every input frame of every stage, with the settings and the version
} Record;

enum { RECORD_TEXT_SIZE = 16 + 1 + 32 + 1 };

void record_format(const Record *record, char text[RECORD_TEXT_SIZE]);
// Unknown for NULL, and for what is no record.
Record record_parse(const char *text);

// Unknown for anything but a regular file that can be read.
Digest digest_of_path(const char *path);
