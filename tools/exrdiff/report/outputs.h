// Where results go: standard output as they come, and files at the end.
#pragma once

#include "report.h"

typedef struct {
    const char *test, *reference; // as typed
    bool json;
    const char *csv, *junit, *heatmap, *report_folder; // NULL when not asked for
    Report report;

    unsigned measured; // METRIC_BITs
    bool is_sequence, is_suite;
    FrameResult *results;
    int count;
} Outputs;

// Comes before the command line is parsed. If that fails, the last run's report is removed.
void outputs_watch_command_line(char **argv);
// Refuses outputs that would replace an input, or one another, and marks the files as unfinished.
void outputs_start(const Outputs *outputs);
// Takes the result. `frame` is the reference, or the test where there is none; NULL if neither was read.
void outputs_add(Outputs *outputs, FrameResult result, const Frame *frame, const Pairing *pairing,
                 const Heat *heat);
// Returns whether every frame passed.
bool outputs_finish(Outputs *outputs);
