// One HTML page that needs no other file: the frames from worst to best, a viewer and a plot.
#pragma once

#include "exhibit.h"
#include "exrdiff/thresholds.h"

// Pictures are large, so only the worst frames keep theirs.
typedef struct {
    Exhibit *exhibits;
    int count, most;
    const Thresholds *thresholds;
} Report;

// Takes pictures of frame `index`, which still has its channels, if it is among the worst so far.
void report_consider(Report *report, const FrameResult *results, int index, const Pairing *pairing,
                     const Heat *heat);
// With no frames, the page says that the comparison did not finish.
void report_write(FILE *out, const Report *report, const char *test, const char *reference,
                  const FrameResult *results, int count);
// Whether the file starts as report_write's pages do.
bool file_is_report(const char *path);
void report_free(Report *report);
