#include "scores.h"

#include <math.h>

#include "base/memory.h"

// Too small for any threshold but 0 to notice.
#define TINY 1e-45

const MetricInfo metrics[METRIC_COUNT] = {
    [METRIC_MAX_ABS] = {"max_abs", "max-abs", "max error", 0, TINY, INFINITY},
    [METRIC_MEAN_ABS] = {"mean_abs", "max-mean", "mean error", 0, TINY, INFINITY},
    [METRIC_RMSE] = {"rmse", "max-rmse", "RMSE", 0, TINY, INFINITY},
    [METRIC_REL_MSE] = {"rel_mse", "max-rel-mse", "rel. MSE", 0, TINY, INFINITY},
    [METRIC_PSNR] = {"psnr", "min-psnr", "PSNR", INFINITY, 200, 0},
    [METRIC_SSIM] = {"ssim", "min-ssim", "SSIM", 1, 1 - 1e-9, -1},
    [METRIC_FLIP] = {"flip", "max-flip", "FLIP", 0, TINY, 1},
    [METRIC_FLICKER] = {"flicker", "max-flicker", "flicker", 0, 0, NAN},
    [METRIC_BLOTCH] = {"blotch", "max-blotch", "blotch", 0, TINY, 255},
    [METRIC_BIAS] = {"bias", "allow-noise", "bias", 0, 0, INFINITY},
};

Scores scores_none(void) {
    return scores_worst(0);
}

Scores scores_worst(unsigned wanted) {
    Scores scores;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        scores.of[metric] = wanted & METRIC_BIT(metric) ? metrics[metric].worst : NAN;
    return scores;
}

bool score_is_worse(Metric metric, double score, double than) {
    return metrics[metric].best > 0 ? score < than : score > than;
}

// A limit of 0 still ranks the scores that miss it.
double score_severity(Metric metric, double score, double limit) {
    if (metric == METRIC_PSNR)
        return pow(10, (limit - score) / 20);
    return fabs(score - metrics[metric].best) / fmax(fabs(limit - metrics[metric].best), TINY);
}

void scores_keep_worse(Scores *kept, const Scores *other) {
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (isnan(kept->of[metric]) || score_is_worse(metric, other->of[metric], kept->of[metric]))
            kept->of[metric] = other->of[metric];
}

void result_add_failure(FrameResult *result, char *line) {
    APPEND(result->failures, result->failure_count, line);
}

const char *result_name(const FrameResult *result) {
    return result->test ? result->test : result->reference;
}

const char *result_noun(const FrameResult *result) {
    return result->path ? "file" : "frame";
}

void result_free_channels(FrameResult *result) {
    for (int index = 0; index < result->channel_count; index++)
        memory_free(result->channels[index].name);
    memory_free(result->channels);
    result->channels = NULL;
    result->channel_count = 0;
}

void result_free(FrameResult *result) {
    result_free_channels(result);
    for (int index = 0; index < result->failure_count; index++)
        memory_free(result->failures[index]);
    memory_free(result->failures);
    memory_free(result->path);
    memory_free(result->test);
    memory_free(result->reference);
}
