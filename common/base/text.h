// Reads the line-based files that people type: keys, LUTs, scenes, lights.
//
// Lines end in LF, CRLF or CR. A byte-order mark, blank lines and comments from # are skipped. Words
// are separated by blanks, and may be "quoted".
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { TEXT_MOST_WORDS = 64 };

typedef struct {
    char *bytes, *cursor;
    int line_number;
    int word_count; // of the current line
    char *words[TEXT_MOST_WORDS];
    bool overfull;    // the line had more words than are kept
    bool joins_lines; // the reader sets this if a backslash at the end of a line continues it
} Text;

// Reads a whole file, with a zero after it, and refuses one over `most_bytes`. The error lacks the path.
bool file_read(const char *path, size_t most_bytes, char **bytes, size_t *size, Error *error);

// Takes a copy of the bytes. Refuses UTF-16 and binary data by name.
bool text_open(Text *text, const char *bytes, size_t size, Error *error);
bool text_next_line(Text *text);
// The next line as it is, even a blank one, for the caller to cut up; NULL after the last.
char *text_next_raw_line(Text *text);
// The length of the blank at `at`, or 0.
int text_blank_length(const char *at);
void text_close(Text *text);

// Word `index` of the line as a finite number, or an error that names the line and the word.
bool text_number(const Text *text, int index, double *value, Error *error);

// The whole of `word` as a number, which may be infinite but not NaN.
bool parse_number(const char *word, double *value);
