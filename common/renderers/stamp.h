// What scripts/blender_stamp_lens.py says of a frame. Blender lets a script put nothing in a header but a
// note, so that holds words such as "postlens: focal=50 sensor=36".
#pragma once

#include "image/frame.h"

// A copy of the text after "KEY=", or NULL.
char *stamp_text(const Frame *frame, const char *key);
// Exactly `count` numbers, joined by commas. False, with `numbers` undefined, if the stamp has no such list.
bool stamp_numbers(const Frame *frame, const char *key, double *numbers, int count);
// The number, if it lies between these; else `otherwise`.
double stamp_number(const Frame *frame, const char *key, double least, double most, double otherwise);
