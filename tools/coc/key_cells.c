#include "key_cells.h"

#include <ctype.h>
#include <string.h>

enum { MOST_UNNAMED_COLUMNS = 4 };

// A spreadsheet's #N/A or #REF! must be refused, and not taken for a comment that hides the rest of the row.
static bool starts_comment(const char *at) {
    size_t word = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return *at == '#' && strncmp(at, "#N/A", 4) != 0 && !(word && at[word + 1] && strchr("!?", at[word + 1]));
}

static void split_cells(Text *text, char *at, char separator) {
    bool is_header = isalpha((unsigned char)at[strspn(at, " \",;\t")]); // which may say "Frame #"
    text->word_count = 0;
    for (bool more = true; more && text->word_count < TEXT_MOST_WORDS;) {
        while (*at != separator && text_blank_length(at))
            at += text_blank_length(at);
        char *start = at, *end = at, *kept = at;
        for (bool quoted = false;
             *at && (quoted || (*at != separator && (is_header || !starts_comment(at))));) {
            int blank = text_blank_length(at);
            quoted ^= *at == '"';
            if (*at != '"')
                *end++ = blank ? ' ' : *at;
            kept = blank || *at == '"' ? kept : end;
            at += blank ? blank : 1;
        }
        more = *at++ == separator;
        *kept = '\0';
        text->words[text->word_count++] = start;
    }
    while (text->word_count && !*text->words[text->word_count - 1])
        text->word_count--;
}

bool key_cells_next_row(KeyCells *cells) {
    if (!cells->separator)
        return text_next_line(&cells->text);
    for (char *line; (line = text_next_raw_line(&cells->text));) {
        if (strncmp(line, "sep=", 4) == 0) // Excel's hint
            continue;
        split_cells(&cells->text, line, cells->separator);
        if (cells->text.word_count)
            return true;
    }
    return false;
}

bool key_cells_are_heading(const KeyCells *cells) {
    for (int index = 0; index < cells->text.word_count; index++)
        if (isdigit((unsigned char)cells->text.words[index][*cells->text.words[index] == '-']))
            return false;
    return true;
}

// Whether each row's first cell is one word, and the rest fit the columns. Columns that were lined up by hand
// with tabs and spaces do not, and nor does a comma that is a decimal point.
static bool reads_as_table(KeyCells *cells) {
    const Text *text = &cells->text;
    bool is_split = false;
    while (key_cells_next_row(cells)) {
        if (!is_split && key_cells_are_heading(cells)) {
            if (text->word_count > 1)
                return true;
            continue;
        }
        is_split |= text->word_count > 1;
        for (int index = 0; index < text->word_count; index++)
            if ((index == 0 || cells->separator == '\t') && strchr(text->words[index], ' '))
                return false;
        if (cells->separator == '\t' && (!*text->words[0] || text->word_count > MOST_UNNAMED_COLUMNS))
            return false;
    }
    return is_split;
}

bool key_cells_open(KeyCells *cells, const char *bytes, size_t size, Error *error) {
    for (const char *separator = "\t;,"; *separator; separator++) {
        *cells = (KeyCells){.separator = *separator};
        if (!text_open(&cells->text, bytes, size, error))
            return false;
        bool is_table = reads_as_table(cells);
        text_close(&cells->text);
        if (is_table)
            return text_open(&cells->text, bytes, size, error);
    }
    cells->separator = 0;
    return text_open(&cells->text, bytes, size, error);
}
