// A Cryptomatte's manif_file is a path from the EXR file's own folder. It must lead to the same file from
// wherever the frame is written.
#pragma once

#include "image/frame.h"

// Once the frame is read from this file: makes absolute those paths that lead to a file.
void sidecars_anchor(Frame *frame, const char *path);
// Before it is written to this file: makes them relative again. sidecars_anchor undoes it.
void sidecars_relate(Frame *frame, const char *path);
