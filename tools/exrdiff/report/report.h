// One HTML page that needs no other file: the frames from worst to best, a plot, and a wipe.
#pragma once

#include <stdio.h>

#include "pictures.h"

typedef struct {
    int index;           // of the frame's result
    Picture pictures[3]; // test, reference and heat map
} Exhibit;

// Pictures are large, so only the worst frames keep theirs.
typedef struct {
    Exhibit *exhibits;
    int count, most;
} Report;

// Takes pictures of frame `index` if it is among the worst so far.
void report_consider(Report *report, const FrameResult *results, int index, const Pairing *pairing,
                     const Heat *heat);
void report_write(FILE *out, const Report *report, const char *test, const char *reference,
                  const FrameResult *results, int count);
void report_free(Report *report);
