#include "formats.h"

#include <math.h>

#include "base/escape.h"

enum { COLUMN_WIDTH = 12 };

void write_score(FILE *out, int width, double score) {
    if (isnan(score))
        fprintf(out, "%*s", width, "-");
    else
        fprintf(out, "%*.6g", width, score);
}

int count_failed(const FrameResult *results, int count) {
    int failed = 0;
    for (int index = 0; index < count; index++)
        failed += results[index].failure_count > 0;
    return failed;
}

static void write_heading(FILE *out, unsigned measured, const char *last) {
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (measured & METRIC_BIT(metric))
            fprintf(out, " %*s", COLUMN_WIDTH - 1, metrics[metric].label);
    fprintf(out, "  %s\n", last);
}

// Names come last, where their length cannot upset the columns.
static void write_row(FILE *out, const Scores *scores, unsigned measured, const char *name) {
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (measured & METRIC_BIT(metric)) {
            fputc(' ', out);
            write_score(out, COLUMN_WIDTH - 1, scores->of[metric]);
        }
    }
    fputs("  ", out);
    write_plain_text(out, name);
    fputc('\n', out);
}

static void write_failures(FILE *out, const FrameResult *result) {
    for (int index = 0; index < result->failure_count; index++) {
        fputs("FAIL ", out);
        write_plain_text(out, result_name(result));
        fputs(": ", out);
        write_plain_text(out, result->failures[index]);
        fputc('\n', out);
    }
}

void write_text_frame(FILE *out, const FrameResult *result, unsigned measured) {
    measured &= ~METRIC_BIT(METRIC_FLICKER);
    int rows = 0;
    for (int index = 0; index < result->channel_count; index++) {
        if (!result->channels[index].differing)
            continue;
        if (!rows++) {
            write_heading(out, measured, "channel");
            if (result->color.of[METRIC_MAX_ABS] > 0)
                write_row(out, &result->color, measured, "(color)");
        }
        write_row(out, &result->channels[index].scores, measured, result->channels[index].name);
    }
    write_failures(out, result);
    if (!result->failure_count)
        fputs(rows ? "PASS: within tolerance\n" : "PASS: equal\n", out);
}

void write_text_row(FILE *out, const FrameResult *result, unsigned measured, bool first) {
    if (first)
        write_heading(out, measured, result_noun(result));
    char number[16];
    snprintf(number, sizeof number, "%d", result->number);
    write_row(out, &result->worst, measured, result->path ? result->path : number);
    write_failures(out, result);
}

void write_text_summary(FILE *out, const FrameResult *results, int count, unsigned measured) {
    Scores worst = scores_none();
    for (int index = 0; index < count; index++)
        scores_keep_worse(&worst, &results[index].worst);
    write_row(out, &worst, measured, "(worst)");
    int failed = count_failed(results, count);
    fprintf(out, "%s: %d of %d %ss %s\n", failed ? "FAIL" : "PASS", failed ? failed : count, count,
            result_noun(results), failed ? "failed" : "passed");
}

// The PSNR of equal pictures is null, like a measure that was not taken.
static void write_json_scores(FILE *out, const Scores *scores) {
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double score = scores->of[metric];
        fprintf(out, "%s\"%s\":", metric ? "," : "", metrics[metric].key);
        if (isnan(score) || (metric == METRIC_PSNR && isinf(score)))
            fputs("null", out);
        else
            write_json_number(out, score);
    }
}

static void write_json_channel(FILE *out, const ChannelResult *channel) {
    fputs("{\"name\":", out);
    write_json_string(out, channel->name);
    fputc(',', out);
    write_json_scores(out, &channel->scores);
    fprintf(out, ",\"differing\":%zu,\"outliers\":%zu,\"non_finite\":%zu,\"shared_nan\":%zu}",
            channel->differing, channel->outliers, channel->non_finite, channel->shared_nan);
}

void write_json_frame(FILE *out, const FrameResult *result) {
    fprintf(out, "{\"frame\":%d,\"test\":", result->number);
    write_json_string(out, result->test);
    fputs(",\"reference\":", out);
    write_json_string(out, result->reference);
    if (result->path) {
        fputs(",\"path\":", out);
        write_json_string(out, result->path);
    }
    fprintf(out, ",\"pass\":%s,", result->failure_count ? "false" : "true");
    write_json_scores(out, &result->worst);
    fprintf(out, ",\"outliers\":%zu,\"failures\":[", result->outliers);
    for (int index = 0; index < result->failure_count; index++) {
        fputs(index ? "," : "", out);
        write_json_string(out, result->failures[index]);
    }
    Box region = result->bias_region;
    if (box_is_empty(region))
        fputs("],\"bias_region\":null", out);
    else
        fprintf(out, "],\"bias_region\":{\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d}", region.x, region.y,
                region.width, region.height);
    fputs(",\"color\":", out);
    if (isnan(result->color.of[METRIC_MAX_ABS])) {
        fputs("null", out);
    } else {
        fputc('{', out);
        write_json_scores(out, &result->color);
        fputc('}', out);
    }
    fputs(",\"channels\":[", out);
    for (int index = 0; index < result->channel_count; index++) {
        fputs(index ? "," : "", out);
        write_json_channel(out, &result->channels[index]);
    }
    fputs("]}\n", out);
}

// Scripts count columns, so measures from this one on come last.
enum { FIRST_LAST_COLUMN = METRIC_BLOTCH };

static void write_csv_scores(FILE *out, const Scores *scores, int first, int end) {
    for (int metric = first; metric < end; metric++) {
        fputc(',', out);
        if (!scores)
            fputs(metrics[metric].key, out);
        else if (!isnan(scores->of[metric]))
            fprintf(out, "%.9g", scores->of[metric]);
    }
}

void write_csv(FILE *out, const FrameResult *results, int count) {
    fputs("frame,test,reference,pass", out);
    write_csv_scores(out, NULL, 0, FIRST_LAST_COLUMN);
    fputs(",outliers,first_failure", out);
    write_csv_scores(out, NULL, FIRST_LAST_COLUMN, METRIC_COUNT);
    fputc('\n', out);
    for (const FrameResult *result = results; result < results + count; result++) {
        fprintf(out, "%d,", result->number);
        write_csv_cell(out, result->test ? result->test : "");
        fputc(',', out);
        write_csv_cell(out, result->reference ? result->reference : "");
        fputs(result->failure_count ? ",false" : ",true", out);
        write_csv_scores(out, &result->worst, 0, FIRST_LAST_COLUMN);
        fprintf(out, ",%zu,", result->outliers);
        write_csv_cell(out, result->failure_count ? result->failures[0] : "");
        write_csv_scores(out, &result->worst, FIRST_LAST_COLUMN, METRIC_COUNT);
        fputc('\n', out);
    }
}

static void write_junit_case(FILE *out, const FrameResult *result) {
    fputs("<testcase classname=\"exrdiff\" name=\"", out);
    if (!result->path)
        fprintf(out, "frame %d: ", result->number);
    write_markup_text(out, result->path ? result->path : result_name(result));
    fputs("\">\n", out);
    if (result->failure_count) {
        fputs("<failure message=\"", out);
        write_markup_text(out, result->failures[0]);
        fputs("\">", out);
        for (int index = 0; index < result->failure_count; index++) {
            write_markup_text(out, result->failures[index]);
            fputc('\n', out);
        }
        fputs("</failure>\n", out);
    }
    fputs("<system-out>", out);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (!isnan(result->worst.of[metric]))
            fprintf(out, "%s=%.9g\n", metrics[metric].key, result->worst.of[metric]);
    fputs("</system-out>\n</testcase>\n", out);
}

void write_junit(FILE *out, const char *suite, const FrameResult *results, int count) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"", out);
    write_markup_text(out, suite);
    fprintf(out, "\" tests=\"%d\" failures=\"%d\" errors=\"%d\">\n", count ? count : 1,
            count_failed(results, count), !count);
    if (!count)
        fputs("<testcase classname=\"exrdiff\" name=\"comparison\">"
              "<error message=\"exrdiff did not finish; see its standard error\"/></testcase>\n",
              out);
    for (int index = 0; index < count; index++)
        write_junit_case(out, &results[index]);
    fputs("</testsuite>\n</testsuites>\n", out);
}
