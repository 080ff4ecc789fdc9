// Frame numbers, as --frames gives them: 1001-1100x2,1200.
#pragma once

#include "base/error.h"

typedef struct {
    int *numbers; // ascending, each once
    int count;
} FrameList;

bool frame_list_parse(const char *text, FrameList *list, Error *error);
// Sorts, and drops repeats.
void frame_list_normalize(FrameList *list);
// Its place in the list, or -1.
int frame_list_index(const FrameList *list, int number);
int frame_list_count_below(const FrameList *list, int number);
bool frame_list_has(const FrameList *list, int number);
// The list, with `margin` more frames on both sides of every frame in it.
FrameList frame_list_widened(const FrameList *list, int margin);
void frame_list_free(FrameList *list);
