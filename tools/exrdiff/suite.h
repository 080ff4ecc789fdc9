// Two folders as a test suite: their EXR and PNG files, paired by relative path.
#pragma once

#include "pairing.h"
#include "thresholds.h"

typedef struct {
    char *path;     // within the folders
    char *files[2]; // the test's, then the reference's; NULL for a side that lacks it
} SuiteCase;

typedef struct {
    SuiteCase *cases; // in order of their paths, with numbers by value
    int count;
    ChannelName *names; // of the channels compared so far, each once
    int name_count;
} Suite;

bool path_is_folder(const char *path);
bool path_is_picture(const char *path);

// A folder that cannot be listed ends the tool, and so does a suite with no case.
Suite suite_list(const char *test, const char *reference);
void suite_free(Suite *suite);

// Reads both sides. On failure it adds the causes to the result, and there is nothing to free.
bool suite_read(const SuiteCase *test_case, double working_bytes_per_pixel, Frame *frames[2],
                FrameResult *result);
// Whether the two paths are frames of one shot.
bool paths_share_shot(const char *path, const char *other);

// One file may lack a layer that the options name, but a name that no file has is a mistake, and ends the
// tool.
void suite_note_names(Suite *suite, const Pairing *pairing);
void suite_check_names(const Suite *suite, const char *origin, const PairingRules *rules,
                       const Thresholds *thresholds);
