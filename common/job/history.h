// The record of what has been done to a frame: one line per tool, in its first part's header.
#pragma once

#include "image/frame.h"

// "" for an untouched frame.
const char *history_of(const Frame *frame);
void history_append(Frame *frame, const char *line);
// Extends a line with a space and the word, quoted as a shell would need it.
void history_add_word(char **line, const char *word);
