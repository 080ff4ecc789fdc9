#include "measure.h"

#include <math.h>

#include "base/memory.h"
#include "base/threads.h"
#include "exrdiff/metrics/blotch.h"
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

// Over the pixels of `count` channels together. `others` holds their scores that no tally gives.
static Scores pooled_scores(const TallyTask *tasks, const Scores *others, int count, unsigned wanted) {
    Tally sum = {0};
    double ssim = 0, bias = NAN, samples = area(tasks->pair->reference->window) * count;
    for (int index = 0; index < count; index++) {
        tally_add(&sum, &tasks[index].tally);
        ssim += others[index].of[METRIC_SSIM] / count;
        bias = fmax(bias, others[index].of[METRIC_BIAS]);
    }
    if (sum.non_finite)
        return scores_worst(wanted);
    Scores scores = {{[METRIC_MAX_ABS] = sum.largest,
                      [METRIC_MEAN_ABS] = sum.absolute / samples,
                      [METRIC_RMSE] = sqrt(sum.squared / samples),
                      [METRIC_REL_MSE] = sum.relative / samples,
                      [METRIC_PSNR] = 10 * log10(samples / sum.curved),
                      [METRIC_SSIM] = ssim,
                      [METRIC_FLIP] = others->of[METRIC_FLIP],
                      [METRIC_FLICKER] = tasks->previous ? sqrt(sum.flicker / samples) : NAN,
                      [METRIC_BLOTCH] = others->of[METRIC_BLOTCH],
                      [METRIC_BIAS] = bias}};
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double *score = &scores.of[metric];
        if (!(wanted & METRIC_BIT(metric)) || (metric == METRIC_BIAS && isnan(bias)))
            *score = NAN;
        else if (isnan(*score)) // which would meet every threshold
            *score = metrics[metric].worst;
        else if (sum.differing && score_is_worse(metric, metrics[metric].nearly, *score))
            *score = metrics[metric].nearly;
    }
    return scores;
}

static void measure_group(Group group, const TallyTask *tasks, const Bias *biases, unsigned wanted,
                          Heat *heat, FrameResult *result) {
    bool differs = false;
    for (int index = 0; index < group.count; index++)
        differs |= tasks[index].tally.differing != 0;
    double flip = differs && wanted & METRIC_BIT(METRIC_FLIP)
                      ? flip_mean(group, heat_plane(heat, group_window(group)))
                      : 0;
    double blotch = differs && wanted & METRIC_BIT(METRIC_BLOTCH) ? blotch_of(group) : 0;
    Scores others[3] = {0};
    for (int index = 0; index < group.count; index++) {
        const Tally *tally = &tasks[index].tally;
        double ssim =
            tally->differing && wanted & METRIC_BIT(METRIC_SSIM) ? ssim_mean(&group.pairs[index]) : 1;
        others[index] = (Scores){{[METRIC_SSIM] = ssim,
                                  [METRIC_FLIP] = flip,
                                  [METRIC_BLOTCH] = blotch,
                                  [METRIC_BIAS] = biases[index].score}};
        ChannelResult channel = {string_copy(pair_name(&group.pairs[index])),
                                 pooled_scores(tasks + index, others + index, 1, wanted),
                                 tally->differing,
                                 tally->outliers,
                                 tally->non_finite,
                                 tally->shared_nan,
                                 biases[index]};
        APPEND(result->channels, result->channel_count, channel);
        if (tally->shared_nan)
            WARNING_ONCE("%s: %s has NaN pixels, which count as equal where the reference has them too",
                         result->test, channel.name);
    }
    Scores scores = pooled_scores(tasks, others, group.count, wanted);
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

    Bias *biases = NEW_ARRAY(Bias, pairing->pair_count);
    for (int index = 0; index < pairing->pair_count; index++) {
        if (isnan(thresholds_for(thresholds, &pairing->pairs[index]).of[METRIC_BIAS]))
            biases[index].score = NAN;
        else if (tasks[index].tally.differing)
            biases[index] = bias_find(&pairing->pairs[index], pairing->pair_count);
    }
    if (wanted & METRIC_BIT(METRIC_BIAS))
        step_done("bias", &start);

    result->worst = result->color = scores_none();
    for (int index = 0; index < pairing->group_count; index++) {
        Group group = pairing->groups[index];
        ptrdiff_t first = group.pairs - pairing->pairs;
        measure_group(group, tasks + first, biases + first, wanted, heat, result);
    }
    if (wanted & ~METRICS_PLAIN)
        step_done("SSIM, FLIP and blotch", &start);
    // Frames that differ in their layout alone must not have the scores of equal ones.
    if (result->failure_count && !(result->worst.of[METRIC_MAX_ABS] > 0))
        result->worst = scores_worst(wanted);
    thresholds_judge(thresholds, pairing->pairs, pixels, result);
    memory_free(biases);
    memory_free(tasks);
}
