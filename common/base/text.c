#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

bool file_read(const char *path, size_t most_bytes, char **bytes, size_t *size, Error *error) {
    enum { STEP = 1 << 16 };
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, "cannot read: %s", strerror(errno));
    char *contents = NULL;
    size_t length = 0;
    do {
        contents = memory_resize(contents, length + STEP + 1);
        length += fread(contents + length, 1, STEP, file);
    } while (!feof(file) && !ferror(file) && length <= most_bytes);
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause || length > most_bytes) {
        memory_free(contents);
        return cause ? error_set(error, "cannot read: %s", strerror(cause))
                     : error_set(error, "is over the limit of %zu MB", most_bytes >> 20);
    }
    contents[length] = '\0';
    *bytes = contents;
    *size = length;
    return true;
}

bool text_open(Text *text, const char *bytes, size_t size, Error *error) {
    *text = (Text){0};
    if (size && memchr(bytes, 0, size))
        return error_set(error, "is UTF-16 or binary data; save it as UTF-8 text");
    text->bytes = memory_allocate(size + 1);
    if (size)
        memcpy(text->bytes, bytes, size);
    text->bytes[size] = '\0';
    text->cursor = text->bytes + (strncmp(text->bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    return true;
}

// Text pasted from the web brings no-break spaces.
int text_blank_length(const char *at) {
    if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\x1a')
        return 1;
    return at[0] == '\xC2' && at[1] == '\xA0' ? 2 : 0;
}

static void split_words(Text *text, char *at) {
    text->word_count = 0;
    text->overfull = false;
    for (;;) {
        while (text_blank_length(at))
            at += text_blank_length(at);
        if (!*at || *at == '#')
            return;
        if (text->word_count == TEXT_MOST_WORDS) {
            text->overfull = true;
            return;
        }
        bool quoted = *at == '"';
        at += quoted;
        text->words[text->word_count++] = at;
        while (*at && (quoted ? *at != '"' : *at != '#' && !text_blank_length(at)))
            at++;
        int separator = quoted ? *at == '"' : text_blank_length(at);
        *at = '\0';
        at += separator;
    }
}

// A comment may end in a backslash for another reason, such as a Windows path.
static char *continuation(char *line, char *end) {
    while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return end > line && end[-1] == '\\' && !memchr(line, '#', (size_t)(end - line)) ? end - 1 : NULL;
}

char *text_next_raw_line(Text *text) {
    char *line = *text->cursor ? text->cursor : NULL;
    while (line) {
        char *start = text->cursor, *end = start + strcspn(start, "\r\n");
        text->cursor = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        text->line_number++;
        char *backslash = text->joins_lines ? continuation(start, end) : NULL;
        if (!backslash) {
            *end = '\0';
            break;
        }
        memset(backslash, ' ', (size_t)(text->cursor - backslash));
    }
    return line;
}

bool text_next_line(Text *text) {
    for (char *line; (line = text_next_raw_line(text));) {
        split_words(text, line);
        if (text->word_count)
            return true;
    }
    return false;
}

void text_close(Text *text) {
    memory_free(text->bytes);
    *text = (Text){0};
}

bool parse_number(const char *word, double *value) {
    char *end;
    *value = strtod(word, &end);
    return end != word && !*end && !isnan(*value);
}

bool text_number(const Text *text, int index, double *value, Error *error) {
    if (index >= text->word_count)
        return error_set(error, "line %d: a number is missing after '%s'", text->line_number,
                         text->words[text->word_count - 1]);
    const char *word = text->words[index];
    if (parse_number(word, value) && isfinite(*value))
        return true;
    return error_set(error, "line %d: '%s' is not a number%s", text->line_number, word,
                     strchr(word, ',') ? "; write decimals with a point, and separate values by spaces" : "");
}
