#include "job/history.h"

#include <string.h>

#include "base/memory.h"

const char *history_of(const Frame *frame) {
    const char *history = attributes_string(&frame->parts[0]->attributes, HISTORY_ATTRIBUTE);
    return history ? history : "";
}

void history_append(Frame *frame, const char *line) {
    const char *before = history_of(frame);
    char *history = string_format("%s%s%s", before, *before ? "\n" : "", line);
    attributes_set_string(&frame->parts[0]->attributes, HISTORY_ATTRIBUTE, history);
    memory_free(history);
}

void history_add_word(char **line, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:=@%";
    if (*word && !word[strspn(word, plain)]) {
        string_append(line, " %s", word);
        return;
    }
    string_append(line, " '");
    for (const unsigned char *letter = (const unsigned char *)word; *letter; letter++) {
        if (*letter < ' ') // a line break here would read as another tool's line
            string_append(line, "'$'\\x%02x''", *letter);
        else if (*letter == '\'')
            string_append(line, "'\\''");
        else
            string_append(line, "%c", *letter);
    }
    string_append(line, "'");
}
