#include "report.h"

#include <stdlib.h>

#include "base/escape.h"
#include "base/memory.h"
#include "formats.h"

// The assembler brings the file in as a string; tool.mk tells make about it.
#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");                  \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(report_style, "tools/exrdiff/report/report.css");
EMBED(report_script, "tools/exrdiff/report/report.js");

// Failures first, then by FLIP, then in the order of the frames.
static int compare_results(const FrameResult *a, const FrameResult *b) {
    double flip = a->worst.of[METRIC_FLIP], other_flip = b->worst.of[METRIC_FLIP];
    int order = (b->failure_count > 0) - (a->failure_count > 0);
    order = order ? order : (other_flip > flip) - (other_flip < flip);
    return order ? order : (a > b) - (a < b);
}

static int compare_indices(const void *a, const void *b, void *results) {
    return compare_results((FrameResult *)results + *(const int *)a,
                           (FrameResult *)results + *(const int *)b);
}

static void exhibit_free(Exhibit *exhibit) {
    for (int index = 0; index < COUNT_OF(exhibit->pictures); index++)
        memory_free(exhibit->pictures[index].bytes);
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
    Exhibit exhibit = {index,
                       {picture_of_side(pairing, true), picture_of_side(pairing, false),
                        picture_of_heat(heat, pairing->reference)}};
    APPEND(report->exhibits, report->count, exhibit);
}

static void write_base64(FILE *out, const unsigned char *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t left = size - at;
        unsigned bits =
            (unsigned)bytes[at] << 16 | (left > 1 ? bytes[at + 1] << 8 : 0) | (left > 2 ? bytes[at + 2] : 0);
        for (size_t digit = 0; digit < 4; digit++)
            putc_unlocked(digit <= left ? digits[bits >> (18 - 6 * digit) & 63] : '=', out);
    }
}

static void write_pictures(FILE *out, const Report *report) {
    fputs("<script type=\"application/json\" id=\"pictures\">{", out);
    for (const Exhibit *exhibit = report->exhibits; exhibit < report->exhibits + report->count; exhibit++) {
        fprintf(out, "%s\"%d\":[", exhibit > report->exhibits ? "," : "", exhibit->index);
        for (int index = 0; index < COUNT_OF(exhibit->pictures); index++) {
            fprintf(out, "%s\"data:image/png;base64,", index ? "," : "");
            write_base64(out, exhibit->pictures[index].bytes, exhibit->pictures[index].size);
            fputc('"', out);
        }
        fputs("]\n", out);
    }
    fputs("}</script>\n", out);
}

static void write_table_row(FILE *out, const FrameResult *result, int index) {
    const char *verdict = result->failure_count ? "fail" : "pass";
    fprintf(out, "<tr class=\"%s\" data-index=\"%d\" tabindex=\"0\"><td>%d</td><td class=\"verdict\">%s</td>",
            verdict, index, result->number, verdict);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        fputs("<td class=\"score\">", out);
        write_score(out, 0, result->worst.of[metric]);
        fputs("</td>", out);
    }
    fputs("<td class=\"notes\"><span class=\"file\">", out);
    write_markup_text(out, result_name(result));
    fputs("</span>", out);
    for (int failure = 0; failure < result->failure_count; failure++) {
        fputs("<div>", out);
        write_markup_text(out, result->failures[failure]);
        fputs("</div>", out);
    }
    fputs("</td></tr>\n", out);
}

// The table is plain HTML, so it survives the build servers that forbid scripts. The script reads from it.
static void write_table(FILE *out, const FrameResult *results, int count) {
    fputs("<table><thead><tr><th>frame</th><th>result</th>", out);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        fprintf(out, "<th class=\"score\">%s</th>", metrics[metric].label);
    fputs("<th class=\"notes\">file and failures</th></tr></thead><tbody>\n", out);
    int *order = NEW_ARRAY(int, count);
    for (int index = 0; index < count; index++)
        order[index] = index;
    qsort_r(order, (size_t)count, sizeof *order, compare_indices, (void *)results);
    for (int index = 0; index < count; index++)
        write_table_row(out, &results[order[index]], order[index]);
    memory_free(order);
    fputs("</tbody></table>\n", out);
}

void report_write(FILE *out, const Report *report, const char *test, const char *reference,
                  const FrameResult *results, int count) {
    int failed = count_failed(results, count);
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n<title>exrdiff: ",
          out);
    write_markup_text(out, test);
    fprintf(out, "</title>\n<style>\n%s</style></head><body>\n", report_style);
    fprintf(out, "<h1 class=\"%s\"><span class=\"verdict\">%d of %d frame%s %s</span></h1>\n<p>Test <code>",
            failed ? "fail" : "pass", failed ? failed : count, count, count == 1 ? "" : "s",
            failed ? "failed" : "passed");
    write_markup_text(out, test);
    fputs("</code> against reference <code>", out);
    write_markup_text(out, reference);
    fputs("</code></p>\n<main></main>\n", out);
    write_table(out, results, count);
    write_pictures(out, report);
    fprintf(out, "<script>\n%s</script></body></html>\n", report_script);
}

void report_free(Report *report) {
    for (int index = 0; index < report->count; index++)
        exhibit_free(&report->exhibits[index]);
    memory_free(report->exhibits);
}
