#include "report.h"

#include <stdlib.h>
#include <string.h>

#include "base/embed.h"
#include "base/escape.h"
#include "base/memory.h"
#include "formats.h"
#include "output/file_identity.h"

EMBED(report_style, "tools/exrdiff/report/page/style.css");
EMBED(report_panels, "tools/exrdiff/report/page/panels.html");
EMBED(report_viewer, "tools/exrdiff/report/page/viewer.js");
EMBED(report_plot, "tools/exrdiff/report/page/plot.js");
EMBED(report_frames, "tools/exrdiff/report/page/frames.js");

static const char page_start[] = "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                                 "<meta name=\"viewport\" content=\"width=device-width\">\n<title>exrdiff: ";

static int falling(double a, double b) {
    return (b > a) - (b < a);
}

// Failures first, then by how far they miss their thresholds, then by FLIP, then in the order of the frames.
static int compare_results(const FrameResult *a, const FrameResult *b) {
    int order = falling(a->failure_count > 0, b->failure_count > 0);
    order = order ? order : falling(a->severity, b->severity);
    order = order ? order : falling(a->worst.of[METRIC_FLIP], b->worst.of[METRIC_FLIP]);
    return order ? order : (a > b) - (a < b);
}

static int compare_indices(const void *a, const void *b, void *results) {
    return compare_results((FrameResult *)results + *(const int *)a,
                           (FrameResult *)results + *(const int *)b);
}

void report_consider(Report *report, const FrameResult *results, int index, const Pairing *pairing,
                     const Heat *heat) {
    if (!pairing->group_count || !report->most)
        return;
    if (report->count == report->most) {
        Exhibit *best = report->exhibits;
        for (Exhibit *other = best; other < report->exhibits + report->count; other++)
            if (compare_results(&results[other->index], &results[best->index]) > 0)
                best = other;
        if (compare_results(&results[index], &results[best->index]) > 0)
            return;
        exhibit_free(best);
        *best = report->exhibits[--report->count];
    }
    APPEND(report->exhibits, report->count, exhibit_new(&results[index], index, pairing, heat));
}

static void write_element(FILE *out, const char *opening, const char *text, const char *closing) {
    fputs(opening, out);
    write_markup_text(out, text);
    fputs(closing, out);
}

static void write_exhibits(FILE *out, const Report *report, const FrameResult *results) {
    fputs("<script type=\"application/json\" id=\"exhibits\">{", out);
    for (const Exhibit *exhibit = report->exhibits; exhibit < report->exhibits + report->count; exhibit++) {
        fprintf(out, "%s\"%d\":", exhibit > report->exhibits ? ",\n" : "", exhibit->index);
        exhibit_write_json(out, exhibit, &results[exhibit->index]);
    }
    fputs("}</script>\n", out);
}

static void write_limits(FILE *out, const Scores *limits) {
    const char *separator = "";
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (isnan(limits->of[metric]))
            continue;
        fprintf(out, "%s%s %s %.9g", separator, metrics[metric].label, metrics[metric].best > 0 ? "≥" : "≤",
                limits->of[metric]);
        separator = ", ";
    }
    fputs(*separator ? "" : "no difference", out);
}

static void write_thresholds(FILE *out, const Thresholds *thresholds) {
    fputs("<p id=\"thresholds\">Thresholds: ", out);
    write_limits(out, &thresholds->limits);
    for (int index = 0; index < thresholds->tolerance_count; index++) {
        write_element(out, "; for <code>", thresholds->tolerances[index].layers, "</code>, ");
        write_limits(out, &thresholds->tolerances[index].limits);
    }
    if (thresholds->outliers > 0)
        fprintf(out, "; outliers allowed: %.9g%s", thresholds->outliers,
                thresholds->outliers_in_percent ? "%" : "");
    fputs("</p>\n", out);
}

static void write_table_row(FILE *out, const FrameResult *result, int index, const Scores *shown) {
    const char *verdict = result->failure_count ? "fail" : "pass";
    fprintf(out, "<tr class=\"%s\" data-index=\"%d\"><td class=\"name\">", verdict, index);
    if (result->path)
        write_markup_text(out, result->path);
    else
        fprintf(out, "%d", result->number);
    fprintf(out, "</td><td class=\"verdict\">%s</td>", verdict);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (isnan(shown->of[metric]))
            continue;
        fprintf(out, "<td class=\"score%s\">", result->missed & METRIC_BIT(metric) ? " missed" : "");
        write_score(out, 0, result->worst.of[metric]);
        fputs("</td>", out);
    }
    fputs("<td class=\"notes\">", out);
    if (!result->path)
        write_element(out, "<span class=\"file\">", result_name(result), "</span>");
    for (int failure = 0; failure < result->failure_count; failure++)
        write_element(out, "<div>", result->failures[failure], "</div>");
    fputs("</td></tr>\n", out);
}

// The table is plain HTML, so it survives the build servers that forbid scripts. The scripts read from it.
static void write_table(FILE *out, const Scores *limits, const FrameResult *results, int count) {
    Scores shown = scores_none();
    int *order = NEW_ARRAY(int, count);
    for (int index = 0; index < count; index++) {
        order[index] = index;
        scores_keep_worse(&shown, &results[index].worst);
    }
    fprintf(out, "<table><thead><tr><th class=\"name\">%s</th><th>result</th>", result_noun(results));
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (isnan(shown.of[metric]))
            continue;
        fprintf(out, "<th class=\"score\" data-better=\"%s\"", metrics[metric].best > 0 ? "higher" : "lower");
        if (!isnan(limits->of[metric]))
            fprintf(out, " data-limit=\"%.9g\"", limits->of[metric]);
        fprintf(out, ">%s</th>", metrics[metric].label);
    }
    fputs("<th class=\"notes\">details</th></tr></thead><tbody>\n", out);
    qsort_r(order, (size_t)count, sizeof *order, compare_indices, (void *)results);
    for (int index = 0; index < count; index++)
        write_table_row(out, &results[order[index]], order[index], &shown);
    memory_free(order);
    fputs("</tbody></table>\n", out);
}

void report_write(FILE *out, const Report *report, const char *test, const char *reference,
                  const FrameResult *results, int count) {
    int failed = count_failed(results, count);
    write_element(out, page_start, test, "</title>\n");
    fprintf(out, "<style>\n%s</style></head><body>\n<h1 class=\"%s\"><span class=\"verdict\">", report_style,
            failed || !count ? "fail" : "pass");
    if (count)
        fprintf(out, "%d of %d %s%s %s", failed ? failed : count, count, result_noun(results),
                count == 1 ? "" : "s", failed ? "failed" : "passed");
    else
        fputs("The comparison did not finish", out);
    write_element(out, "</span></h1>\n<p>Test <code>", test, "</code>");
    write_element(out, " against reference <code>", reference, "</code></p>\n");
    if (!count) {
        fputs(
            "<p>exrdiff is still running, or it stopped with an error: see what it printed.</p></body></html>\n",
            out);
        return;
    }
    write_thresholds(out, report->thresholds);
    fputs(report_panels, out);
    write_table(out, &report->thresholds->limits, results, count);
    write_exhibits(out, report, results);
    fprintf(out, "<script>\n\"use strict\";\n%s%s%s</script></body></html>\n", report_viewer, report_plot,
            report_frames);
}

bool file_is_report(const char *path) {
    char start[sizeof page_start - 1];
    FILE *file = file_identity(path).inode ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    bool matches = fread(start, sizeof start, 1, file) == 1 && memcmp(start, page_start, sizeof start) == 0;
    fclose(file);
    return matches;
}

void report_free(Report *report) {
    for (int index = 0; index < report->count; index++)
        exhibit_free(&report->exhibits[index]);
    memory_free(report->exhibits);
}
