#include "sequence/spacing.h"

#include "base/memory.h"
#include "base/numbers.h"

enum { MOST_HOLES_NAMED = 20 };

static int gap_before(const FrameList *list, int index) {
    return list->numbers[index] - list->numbers[index - 1];
}

int frame_list_step(const FrameList *list) {
    FrameList gaps = {0};
    for (int index = 1; index < list->count; index++)
        APPEND(gaps.numbers, gaps.count, gap_before(list, index));
    frame_list_normalize(&gaps);
    int *tallies = NEW_ARRAY(int, gaps.count), step = 0, most = 0;
    for (int index = 1; index < list->count; index++)
        tallies[frame_list_index(&gaps, gap_before(list, index))]++;
    for (int index = 0; index < gaps.count; index++)
        if (tallies[index] > most) {
            most = tallies[index];
            step = gaps.numbers[index];
        }
    memory_free(tallies);
    frame_list_free(&gaps);
    // A wide step that occurs once, as in 1, 10 and 100, is chance.
    return 2 * most >= list->count - 1 && (step <= 2 || most > 1) ? step : 0;
}

int frames_missing_before(const FrameList *list, int step, int index) {
    if (!step || !index || gap_before(list, index) % step != 0)
        return 0;
    int missing = gap_before(list, index) / step - 1;
    return missing <= LIMIT_FRAMES ? missing : 0;
}

void warn_of_holes(const char *name, const FrameList *list) {
    char *text = NULL;
    int step = frame_list_step(list), holes = 0;
    bool several = false;
    for (int index = 1; index < list->count; index++) {
        int missing = frames_missing_before(list, step, index), end = list->numbers[index];
        if (!missing || holes++ >= MOST_HOLES_NAMED)
            continue;
        several |= text || missing > 1;
        string_append(&text, "%s%d", text ? "," : "", end - missing * step);
        if (missing > 1)
            string_append(&text, step > 1 ? "-%dx%d" : "-%d", end - step, step);
    }
    if (holes > MOST_HOLES_NAMED)
        string_append(&text, " and those of %d more holes", holes - MOST_HOLES_NAMED);
    if (text)
        warning("%s: %s %s %s missing; render %s, or give --frames", name, several ? "frames" : "frame", text,
                several ? "are" : "is", several ? "them" : "it");
    memory_free(text);
}
