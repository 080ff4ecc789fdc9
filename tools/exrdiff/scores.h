// The measures, and what is found for one frame.
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "exrdiff/metrics/bias.h"

typedef enum {
    METRIC_MAX_ABS,
    METRIC_MEAN_ABS,
    METRIC_RMSE,
    METRIC_REL_MSE,
    METRIC_PSNR,
    METRIC_SSIM,
    METRIC_FLIP,
    METRIC_FLICKER,
    METRIC_BLOTCH,
    METRIC_BIAS,
    METRIC_COUNT
} Metric;

#define METRIC_BIT(metric) (1U << (metric))

enum {
    METRICS_PLAIN = METRIC_BIT(METRIC_SSIM) - 1, // these come from one pass, and are always measured
    METRICS_ALL = METRIC_BIT(METRIC_BIAS) - 1    // bias is measured only for its threshold
};

typedef struct {
    const char *key;   // in JSON and CSV
    const char *limit; // the option that sets its threshold
    const char *label; // for people
    double best;       // of equal pictures
    double nearly;     // the best that unequal pictures get, however small the difference
    double worst;      // of pictures that cannot be compared
} MetricInfo;

extern const MetricInfo metrics[METRIC_COUNT];

// A value for each measure: NaN where there is none.
typedef struct {
    double of[METRIC_COUNT];
} Scores;

Scores scores_none(void);
// For the measures among `wanted`, METRIC_BITs.
Scores scores_worst(unsigned wanted);
// False when either is NaN.
bool score_is_worse(Metric metric, double score, double than);
// How many times the limit's error the score's is.
double score_severity(Metric metric, double score, double limit);
void scores_keep_worse(Scores *kept, const Scores *other);

typedef struct {
    char *name;
    Scores scores;
    size_t differing;  // pixels
    size_t outliers;   // pixels beyond the channel's max-abs
    size_t non_finite; // pixels where a NaN or an infinity meets anything else
    size_t shared_nan; // pixels that are NaN on both sides
    Bias bias;
    double severity; // as for a frame
} ChannelResult;

typedef struct {
    int number;
    char *path;             // within both folders; NULL unless folders are compared
    char *test, *reference; // the files; NULL for a side that lacks the frame
    Scores worst;           // of any layer
    Scores color;           // of the main colour's R, G and B together
    size_t outliers;        // pixels with an outlier in any channel
    unsigned missed;        // the METRIC_BITs of the thresholds that some channel misses
    double
        severity; // how many times its limit the worst error is; infinite for a frame that cannot be compared
    Box bias_region; // where noise explains the difference least; empty unless that fails
    ChannelResult *channels;
    int channel_count;
    char **failures; // one line each; the frame passes when there are none
    int failure_count;
} FrameResult;

// Takes the line, as from string_format.
void result_add_failure(FrameResult *result, char *line);
// The test's file, or the reference's where there is no test.
const char *result_name(const FrameResult *result);
// "file" when folders are compared, else "frame".
const char *result_noun(const FrameResult *result);
void result_free_channels(FrameResult *result);
void result_free(FrameResult *result);
