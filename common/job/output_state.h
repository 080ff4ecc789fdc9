// Whether a frame's output file is done: what --skip-existing and --dry-run ask.
#pragma once

#include "image/frame.h"
#include "job/ticket.h"

// Done means whole, by its checksums, and bearing this record. Nothing is decoded.
OutputState output_state(const char *path, FileFormat format, const Record *record);
const char *output_state_name(OutputState state);
