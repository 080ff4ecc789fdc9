#include "sequence/frame_list.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"

static const char *skip_spaces(const char *at) {
    while (*at == ' ')
        at++;
    return at;
}

static bool take_number(const char **at, long *number) {
    const char *start = skip_spaces(*at);
    char *end;
    if (!isdigit((unsigned char)start[*start == '-']))
        return false;
    *number = strtol(start, &end, 10);
    *at = skip_spaces(end);
    return *number >= -LIMIT_FRAME_NUMBER && *number <= LIMIT_FRAME_NUMBER;
}

static bool take_letter(const char **at, char letter) {
    bool found = **at == letter;
    *at += found;
    return found;
}

static bool take_range(const char **at, FrameList *list, Error *error) {
    long first = 0, step = 1;
    bool good = take_number(at, &first);
    long last = first;
    if (good && take_letter(at, '-'))
        good = take_number(at, &last) && (!take_letter(at, 'x') || take_number(at, &step));
    if (!good || step < 1 || (**at && **at != ','))
        return error_set(error, "is not a list of frames such as 1001-1100x2,1200");
    if (last < first)
        return error_set(error, "runs backward from %ld to %ld; put the first frame first", first, last);
    if ((last - first) / step >= LIMIT_FRAMES - list->count)
        return error_set(error, "is over the limit of %d frames", LIMIT_FRAMES);
    for (long number = first; number <= last; number += step)
        APPEND(list->numbers, list->count, (int)number);
    return true;
}

bool frame_list_parse(const char *text, FrameList *list, Error *error) {
    *list = (FrameList){0};
    do {
        if (!take_range(&text, list, error)) {
            frame_list_free(list);
            return false;
        }
    } while (take_letter(&text, ','));
    frame_list_normalize(list);
    return true;
}

static int compare_numbers(const void *a, const void *b) {
    int first = *(const int *)a, second = *(const int *)b;
    return (first > second) - (first < second);
}

void frame_list_normalize(FrameList *list) {
    if (!list->count)
        return;
    qsort(list->numbers, (size_t)list->count, sizeof(int), compare_numbers);
    int kept = 1;
    for (int index = 1; index < list->count; index++)
        if (list->numbers[index] != list->numbers[kept - 1])
            list->numbers[kept++] = list->numbers[index];
    list->count = kept;
}

int frame_list_count_below(const FrameList *list, int number) {
    int below = 0;
    for (int end = list->count; below < end;) {
        int middle = (below + end) / 2;
        if (list->numbers[middle] < number)
            below = middle + 1;
        else
            end = middle;
    }
    return below;
}

int frame_list_index(const FrameList *list, int number) {
    int place = frame_list_count_below(list, number);
    return place < list->count && list->numbers[place] == number ? place : -1;
}

bool frame_list_has(const FrameList *list, int number) {
    return frame_list_index(list, number) >= 0;
}

FrameList frame_list_widened(const FrameList *list, int margin) {
    FrameList wider = {0};
    for (int index = 0; index < list->count; index++) {
        int first = list->numbers[index] - margin;
        if (wider.count)
            first = max_int(first, wider.numbers[wider.count - 1] + 1);
        for (int number = first; number <= list->numbers[index] + margin; number++)
            APPEND(wider.numbers, wider.count, number);
    }
    return wider;
}

void frame_list_free(FrameList *list) {
    memory_free(list->numbers);
    *list = (FrameList){0};
}
