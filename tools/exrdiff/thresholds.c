#include "thresholds.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "selection.h"

static unsigned limits_given(const Scores *limits) {
    unsigned given = 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        given |= isnan(limits->of[metric]) ? 0 : METRIC_BIT(metric);
    return given;
}

bool limits_check(const Scores *limits, Error *error) {
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double limit = limits->of[metric];
        bool is_fraction = metric == METRIC_SSIM || metric == METRIC_FLIP || metric == METRIC_FLICKER;
        if (limit < 0 || isinf(limit) || (is_fraction && limit > 1))
            return error_set(error, "%s must be %s, not %g", metrics[metric].limit,
                             is_fraction ? "from 0 to 1" : "finite and at least 0", limit);
    }
    if (limits_given(limits) == METRIC_BIT(METRIC_FLICKER))
        return error_set(error, "max-flicker cannot see an error that stays the same; add a limit on single "
                                "frames, such as min-psnr");
    return true;
}

static bool parse_limit(char *text, Scores *limits, Error *error) {
    char *name = strsep(&text, "=");
    name += strspn(name, " -");
    if (!text && strcmp(name, metrics[METRIC_BIAS].limit) == 0) {
        limits->of[METRIC_BIAS] = BIAS_OF_NOISE;
        return true;
    }
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (strcmp(name, metrics[metric].limit) == 0)
            return (text && parse_number(text, &limits->of[metric])) ||
                   error_set(error, "%s needs a number, as in %s=0.01", name, name);
    return error_set(error, "'%s' is no limit; use a threshold's option name, such as max-abs or min-psnr",
                     name);
}

// Cuts the limits off, and leaves the layers. Those may have colons in their own names.
static bool split_tolerance(char *text, Scores *limits, Error *error) {
    char *equals = strrchr(text, '='), *colon = strrchr(text, ':');
    if (!equals && !(colon && strstr(colon, metrics[METRIC_BIAS].limit)))
        return error_set(error, "write LAYERS=ERROR or LAYERS:LIMIT=VALUE, as in Z=0.01 or N:min-psnr=30");
    if (!colon) {
        *equals = 0;
        return parse_number(equals + 1, &limits->of[METRIC_MAX_ABS]) ||
               error_set(error, "'%s' is not a number", equals + 1);
    }
    *colon = 0;
    for (char *rest = colon + 1; rest;)
        if (!parse_limit(strsep(&rest, ","), limits, error))
            return false;
    return true;
}

bool thresholds_add_tolerance(Thresholds *thresholds, const char *text, Error *error) {
    Tolerance tolerance = {string_copy(text), scores_none()};
    if (!split_tolerance(tolerance.layers, &tolerance.limits, error) ||
        !limits_check(&tolerance.limits, error)) {
        memory_free(tolerance.layers);
        return false;
    }
    APPEND(thresholds->tolerances, thresholds->tolerance_count, tolerance);
    return true;
}

bool thresholds_set_outliers(Thresholds *thresholds, const char *text, Error *error) {
    int length = (int)strlen(text);
    bool percent = length && text[length - 1] == '%';
    char *number = string_format("%.*s", length - percent, text);
    double value = 0;
    bool valid = parse_number(number, &value) && value >= 0 &&
                 (percent ? value < 100 : isfinite(value) && value == floor(value));
    memory_free(number);
    thresholds->outliers = value;
    thresholds->outliers_in_percent = percent;
    return valid || error_set(error, "give a whole number of pixels, or a share under 100%% such as 0.1%%");
}

void thresholds_free(Thresholds *thresholds) {
    for (int index = 0; index < thresholds->tolerance_count; index++)
        memory_free(thresholds->tolerances[index].layers);
    memory_free(thresholds->tolerances);
}

unsigned thresholds_metrics(const Thresholds *thresholds) {
    unsigned given = limits_given(&thresholds->limits);
    for (int index = 0; index < thresholds->tolerance_count; index++)
        given |= limits_given(&thresholds->tolerances[index].limits);
    return given;
}

Scores thresholds_for(const Thresholds *thresholds, const ChannelPair *pair) {
    Scores limits = thresholds->limits;
    for (int index = 0; index < thresholds->tolerance_count; index++) {
        const Tolerance *tolerance = &thresholds->tolerances[index];
        if (layers_match(tolerance->layers, &pair->names[0]) ||
            layers_match(tolerance->layers, &pair->names[1]))
            limits = tolerance->limits;
    }
    if (!limits_given(&limits))
        limits.of[METRIC_MAX_ABS] = 0;
    return limits;
}

void thresholds_check_names(const Thresholds *thresholds, const ChannelName *names, int count,
                            const char *origin) {
    for (int index = 0; index < thresholds->tolerance_count; index++) {
        char *unused = layers_find_unused(thresholds->tolerances[index].layers, names, count);
        if (unused)
            fail("%s: --tolerance names '%s', which is not among the channels compared; exrprobe lists them",
                 origin, unused);
    }
}

static void check_tolerances_apply(const Thresholds *thresholds, const ChannelPair *pairs,
                                   const FrameResult *result) {
    ChannelName *names = NEW_ARRAY(ChannelName, 2 * result->channel_count);
    for (int index = 0; index < 2 * result->channel_count; index++)
        names[index] = pairs[index / 2].names[index % 2];
    thresholds_check_names(thresholds, names, 2 * result->channel_count, result->test);
    memory_free(names);
}

static char *describe_bias(const ChannelResult *channel) {
    const Bias *bias = &channel->bias;
    char *line = string_format("%s: noise does not explain the %dx%d pixels at %d,%d", channel->name,
                               bias->region.width, bias->region.height, bias->region.x, bias->region.y);
    if (!isnan(bias->test_mean))
        string_append(&line, ", whose mean is %.4g against the reference's %.4g", bias->test_mean,
                      bias->reference_mean);
    return line;
}

static void judge_channel(const Scores *limits, ChannelResult *channel, FrameResult *result) {
    if (channel->non_finite) {
        channel->severity = INFINITY;
        result_add_failure(result,
                           string_format("%s: NaN or infinity on one side, in %zu pixel%s", channel->name,
                                         channel->non_finite, channel->non_finite == 1 ? "" : "s"));
        return;
    }
    // The largest error is judged by counting outliers.
    for (int metric = METRIC_MAX_ABS + 1; metric < METRIC_COUNT; metric++) {
        double score = channel->scores.of[metric], limit = limits->of[metric];
        if (isnan(score) || isnan(limit))
            continue;
        channel->severity = fmax(channel->severity, score_severity(metric, score, limit));
        if (!score_is_worse(metric, score, limit))
            continue;
        result->missed |= METRIC_BIT(metric);
        result_add_failure(result,
                           metric == METRIC_BIAS
                               ? describe_bias(channel)
                               : string_format("%s: %s %.9g misses %s %.9g", channel->name,
                                               metrics[metric].label, score, metrics[metric].limit, limit));
        if (metric == METRIC_BIAS && (box_is_empty(result->bias_region) || score == result->worst.of[metric]))
            result->bias_region = channel->bias.region;
    }
}

// Returns whether the largest error counts, which it does not while outliers are forgiven.
static bool judge_outliers(const Thresholds *thresholds, double pixels, FrameResult *result) {
    double allowed =
        thresholds->outliers_in_percent ? floor(thresholds->outliers * pixels / 100) : thresholds->outliers;
    if ((double)result->outliers <= allowed)
        return !result->outliers;
    result->missed |= METRIC_BIT(METRIC_MAX_ABS);
    bool exact = !thresholds_metrics(thresholds), one = result->outliers == 1;
    char *line = string_format("%zu %s%s", result->outliers, one ? "pixel differs" : "pixels differ",
                               exact ? "" : " by more than is tolerated");
    const char *separator = ", in ";
    for (int index = 0; index < result->channel_count; index++) {
        if (result->channels[index].outliers) {
            string_append(&line, "%s%s", separator, result->channels[index].name);
            separator = ", ";
        }
    }
    if (allowed > 0)
        string_append(&line, "; --outliers allows %.0f", allowed);
    result_add_failure(result, line);
    return true;
}

void thresholds_judge(const Thresholds *thresholds, const ChannelPair *pairs, double pixels,
                      FrameResult *result) {
    if (result->failure_count)
        result->severity = INFINITY;
    else if (!thresholds->spares_names)
        check_tolerances_apply(thresholds, pairs, result);
    for (int index = 0; index < result->channel_count; index++) {
        Scores limits = thresholds_for(thresholds, &pairs[index]);
        judge_channel(&limits, &result->channels[index], result);
    }
    bool largest_counts = judge_outliers(thresholds, pixels, result);
    for (int index = 0; index < result->channel_count; index++) {
        ChannelResult *channel = &result->channels[index];
        double limit = thresholds_for(thresholds, &pairs[index]).of[METRIC_MAX_ABS];
        if (largest_counts && !isnan(limit))
            channel->severity = fmax(
                channel->severity, score_severity(METRIC_MAX_ABS, channel->scores.of[METRIC_MAX_ABS], limit));
        result->severity = fmax(result->severity, channel->severity);
    }
}
