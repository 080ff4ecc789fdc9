// What a frame must meet to pass.
#pragma once

#include "channel_pair.h"
#include "scores.h"

typedef struct {
    char *layers; // as in selection.h
    Scores limits;
} Tolerance;

typedef struct {
    Scores limits; // NaN where none is set
    Tolerance *tolerances;
    int tolerance_count;
    double outliers; // allowed in a frame
    bool outliers_in_percent;
    bool spares_names; // thresholds_judge leaves thresholds_check_names to its caller
} Thresholds;

// "LAYERS:LIMIT=VALUE,...", or "LAYERS=VALUE" for max-abs.
bool thresholds_add_tolerance(Thresholds *thresholds, const char *text, Error *error);
// "12" or "0.1%".
bool thresholds_set_outliers(Thresholds *thresholds, const char *text, Error *error);
// Refuses limits that are out of range, or that say nothing about a frame.
bool limits_check(const Scores *limits, Error *error);
void thresholds_free(Thresholds *thresholds);

// The METRIC_BITs of every limit.
unsigned thresholds_metrics(const Thresholds *thresholds);
// Those of the last tolerance that names the channel, else the general ones. No limit at all is max-abs 0.
Scores thresholds_for(const Thresholds *thresholds, const ChannelPair *pair);
// A misspelt name must not leave a layer under looser limits than were meant, so it ends the tool.
void thresholds_check_names(const Thresholds *thresholds, const ChannelName *names, int count,
                            const char *origin);
// Adds the failures. `pairs` are those behind result->channels, and `pixels` is the frame's size.
void thresholds_judge(const Thresholds *thresholds, const ChannelPair *pairs, double pixels,
                      FrameResult *result);
