#include "measure.h"

#include <math.h>

#include "base/memory.h"
#include "base/threads.h"
#include "exrdiff/metrics/flip.h"
#include "exrdiff/metrics/ssim.h"
#include "exrdiff/metrics/tally.h"

static double area(Box window) {
    return (double)window.width * window.height;
}

// Channels that share a window go together, so that a pixel counts as one outlier.
static size_t tally_frame(TallyTask *tasks, int count, Heat *heat) {
    TallyTask **batch = NEW_ARRAY(TallyTask *, count);
    bool *done = NEW_ARRAY(bool, count);
    size_t outliers = 0;
    for (int first = 0; first < count; first++) {
        if (done[first])
            continue;
        Box window = tasks[first].pair->reference->window;
        int size = 0;
        for (int index = first; index < count; index++) {
            if (box_equal(tasks[index].pair->reference->window, window)) {
                batch[size++] = &tasks[index];
                done[index] = true;
            }
        }
        outliers += tally_channels(batch, size, heat_plane(heat, window));
    }
    memory_free(done);
    memory_free(batch);
    return outliers;
}

// Over the pixels of `count` channels together.
static Scores pooled_scores(const TallyTask *tasks, const double *ssims, int count, double flip,
                            unsigned wanted) {
    Tally sum = {0};
    double ssim = 0, samples = area(tasks->pair->reference->window) * count;
    for (int index = 0; index < count; index++) {
        tally_add(&sum, &tasks[index].tally);
        ssim += ssims[index] / count;
    }
    if (sum.non_finite)
        return scores_worst(wanted);
    Scores scores = {{[METRIC_MAX_ABS] = sum.largest,
                      [METRIC_MEAN_ABS] = sum.absolute / samples,
                      [METRIC_RMSE] = sqrt(sum.squared / samples),
                      [METRIC_REL_MSE] = sum.relative / samples,
                      [METRIC_PSNR] = 10 * log10(samples / sum.curved),
                      [METRIC_SSIM] = ssim,
                      [METRIC_FLIP] = flip,
                      [METRIC_FLICKER] = tasks->previous ? sqrt(sum.flicker / samples) : NAN}};
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double *score = &scores.of[metric];
        if (!(wanted & METRIC_BIT(metric)))
            *score = NAN;
        else if (isnan(*score)) // which would meet every threshold
            *score = metrics[metric].worst;
        else if (sum.differing && score_is_worse(metric, metrics[metric].nearly, *score))
            *score = metrics[metric].nearly;
    }
    return scores;
}

static void measure_group(Group group, const TallyTask *tasks, unsigned wanted, Heat *heat,
                          FrameResult *result) {
    double ssims[3];
    bool differs = false;
    for (int index = 0; index < group.count; index++) {
        bool needed = tasks[index].tally.differing && wanted & METRIC_BIT(METRIC_SSIM);
        ssims[index] = needed ? ssim_mean(&group.pairs[index]) : 1;
        differs |= tasks[index].tally.differing != 0;
    }
    double flip = differs && wanted & METRIC_BIT(METRIC_FLIP)
                      ? flip_mean(group, heat_plane(heat, group_window(group)))
                      : 0;
    for (int index = 0; index < group.count; index++) {
        const Tally *tally = &tasks[index].tally;
        ChannelResult channel = {string_copy(pair_name(&group.pairs[index])),
                                 pooled_scores(tasks + index, ssims + index, 1, flip, wanted),
                                 tally->differing,
                                 tally->outliers,
                                 tally->non_finite,
                                 tally->shared_nan};
        APPEND(result->channels, result->channel_count, channel);
        if (tally->shared_nan)
            WARNING_ONCE("%s: %s has NaN pixels, which count as equal where the reference has them too",
                         result->test, channel.name);
    }
    Scores scores = pooled_scores(tasks, ssims, group.count, flip, wanted);
    scores_keep_worse(&result->worst, &scores);
    if (group.pairs->names[1].main < COMPONENT_ALPHA)
        scores_keep_worse(&result->color, &scores);
}

void measure_frame(const Pairing *pairing, const Pairing *previous, const Thresholds *thresholds,
                   unsigned wanted, Heat *heat, FrameResult *result) {
    double start = seconds_now(), pixels = 0;
    TallyTask *tasks = NEW_ARRAY(TallyTask, pairing->pair_count);
    for (int index = 0; index < pairing->pair_count; index++) {
        const ChannelPair *pair = &pairing->pairs[index];
        double tolerance = thresholds_for(thresholds, pair).of[METRIC_MAX_ABS];
        tasks[index] =
            (TallyTask){pair, pairing_find(previous, pair), isnan(tolerance) ? INFINITY : (float)tolerance};
        pixels = fmax(pixels, area(pair->reference->window));
        verbose("%s against %s, as %s", pair->names[0].name, pair_name(pair), kind_names[pair->kind]);
    }
    result->outliers = tally_frame(tasks, pairing->pair_count, heat);
    step_done("errors", &start);

    result->worst = result->color = scores_none();
    for (int index = 0; index < pairing->group_count; index++) {
        Group group = pairing->groups[index];
        measure_group(group, tasks + (group.pairs - pairing->pairs), wanted, heat, result);
    }
    if (wanted & ~METRICS_PLAIN)
        step_done("SSIM and FLIP", &start);
    // Frames that differ in their layout alone must not have the scores of equal ones.
    if (result->failure_count && !(result->worst.of[METRIC_MAX_ABS] > 0))
        result->worst = scores_worst(wanted);
    thresholds_judge(thresholds, pairing->pairs, pixels, result);
    memory_free(tasks);
}
