// Whether a frame's output file is done: what --skip-existing and --dry-run ask.
#pragma once

#include "image/frame.h"

// The frame's history must be final. A file counts as whole only if all of it decodes.
OutputState output_state(const char *path, const Frame *frame);
const char *output_state_name(OutputState state);
