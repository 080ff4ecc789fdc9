#include "renderers/stamp.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define STAMP_ATTRIBUTE "Note"
#define STAMP_MARK "postlens:"

static const char *stamp_of(const Frame *frame) {
    for (int number = 0; number < frame->part_count; number++) {
        const char *note = attributes_string(&frame->parts[number]->attributes, STAMP_ATTRIBUTE);
        if (note && strstr(note, STAMP_MARK))
            return strstr(note, STAMP_MARK) + strlen(STAMP_MARK);
    }
    return "";
}

char *stamp_text(const Frame *frame, const char *key) {
    size_t length = strlen(key);
    for (const char *word = stamp_of(frame); *(word += strspn(word, " \n")); word += strcspn(word, " \n"))
        if (strncmp(word, key, length) == 0 && word[length] == '=')
            return string_format("%.*s", (int)strcspn(word + length + 1, " \n"), word + length + 1);
    return NULL;
}

bool stamp_numbers(const Frame *frame, const char *key, double *numbers, int count) {
    char *text = stamp_text(frame, key), *rest = text;
    int read = 0;
    while (rest && read < count && parse_number(strsep(&rest, ","), &numbers[read]))
        read++;
    bool is_whole = read == count && !rest;
    memory_free(text);
    return is_whole;
}

double stamp_number(const Frame *frame, const char *key, double least, double most, double otherwise) {
    double number;
    return stamp_numbers(frame, key, &number, 1) && number >= least && number <= most ? number : otherwise;
}
