// File names with a frame number in them: ####, @@@@, %04d or $F4.
#pragma once

#include "sequence/frame_list.h"

// Whether the file's name, as opposed to its folder, has a place for the number.
bool pattern_is_sequence(const char *name);
// The path of one frame, which the caller frees. A name that is no sequence comes back unchanged.
char *pattern_path(const char *pattern, int number);
// The same for reading: finds the frame however its number is padded. NULL when it is not on disk.
char *pattern_find(const char *pattern, int number);
// Whether pattern_path gives this path for some frame.
bool pattern_writes(const char *pattern, const char *path);
// The frames that exist on disk.
bool pattern_scan(const char *pattern, FrameList *found, Error *error);
// The number in a name such as shot.0010.exr or shot_10.exr. A version, as in shot_v003.exr, is none.
bool path_frame_number(const char *path, int *number);
