// Frame patterns and frame lists.
#include "fuzz.h"

#include "sequence/pattern.h"

static void fuzz(const char *bytes, size_t size) {
    char *text = string_format("%.*s", (int)size, bytes);
    FrameList list;
    Error error;
    if (frame_list_parse(text, &list, &error))
        for (int index = 1; index < list.count; index++)
            require(list.numbers[index - 1] < list.numbers[index]);
    frame_list_free(&list);

    // As a file's name only, which keeps the target in the folder that it runs in.
    for (char *slash; (slash = strchr(text, '/'));)
        *slash = '_';
    int number = -7;
    path_frame_number(text, &number);
    char *path = pattern_path(text, number), *next = pattern_path(text, number + 1);
    require((strcmp(path, next) != 0) == pattern_is_sequence(text));
    pattern_scan(text, &list, &error);
    frame_list_free(&list);
    memory_free(path);
    memory_free(next);
    memory_free(text);
}
