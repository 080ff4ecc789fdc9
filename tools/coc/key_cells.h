// Cuts a key file into rows of cells, as people type it or as a spreadsheet saves it.
#pragma once

#include "base/text.h"

typedef struct {
    Text text;      // its words are the row's cells, which may be empty
    char separator; // a comma, a semicolon or a tab; 0 for any blanks
} KeyCells;

bool key_cells_open(KeyCells *cells, const char *bytes, size_t size, Error *error);
// Skips rows that are empty or comments.
bool key_cells_next_row(KeyCells *cells);
// Whether the row is words with no number among them: a title, the header, or a row of units.
bool key_cells_are_heading(const KeyCells *cells);
