#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "cli/job.h"
#include "exrdiff/report/outputs.h"
#include "frame_pairs.h"
#include "measure.h"
#include "sequence/pattern.h"
#include "sequence/spacing.h"
#include "suite.h"

enum { STATUS_DIFFERENT = 1, STATUS_TROUBLE = 2 };

static Thresholds thresholds;
static PairingRules rules;
static Outputs outputs = {.report.thresholds = &thresholds};
static struct {
    TextList tolerances, only, ignore;
    const char *outliers;
    int range, metrics;
    bool allow_noise;
} typed;

static const char *const range_names[] = {"auto", "hdr", "ldr", NULL};
static const char *const metric_set_names[] = {"plain", "ssim", "flip", "all", NULL};
static const unsigned metric_sets[] = {METRICS_PLAIN, METRICS_PLAIN | METRIC_BIT(METRIC_SSIM),
                                       METRICS_PLAIN | METRIC_BIT(METRIC_FLIP), METRICS_ALL};

#define LIMIT(metric) (&thresholds.limits.of[metric])

static const Option options[] = {
    {"max-abs", "ERROR", "the largest error that a pixel may have", .number = LIMIT(METRIC_MAX_ABS)},
    {"max-mean", "ERROR", "the largest mean error", .number = LIMIT(METRIC_MEAN_ABS)},
    {"max-rmse", "ERROR", "the largest root mean square error", .number = LIMIT(METRIC_RMSE)},
    {"max-rel-mse", "ERROR", "the largest relative mean square error", .number = LIMIT(METRIC_REL_MSE)},
    {"min-psnr", "DB", "the lowest peak signal-to-noise ratio", .number = LIMIT(METRIC_PSNR)},
    {"min-ssim", "VALUE", "the lowest structural similarity, up to 1", .number = LIMIT(METRIC_SSIM)},
    {"max-flip", "VALUE", "the largest mean FLIP, from 0 to 1", .number = LIMIT(METRIC_FLIP)},
    {"max-flicker", "VALUE", "the largest change in the error from one frame to the next",
     .number = LIMIT(METRIC_FLICKER)},
    {"max-blotch", "CODES",
     "the largest smoothed error that one pixel in a thousand may exceed, in codes of 255",
     .number = LIMIT(METRIC_BLOTCH)},
    {"allow-noise", NULL,
     "pass if sampling noise explains the difference, and otherwise say where it does not",
     .flag = &typed.allow_noise},
    {"tolerance", "LAYERS:LIMITS",
     "other thresholds for some layers, as in N,albedo:min-psnr=30,max-abs=0.5; Z=0.01 is short for "
     "Z:max-abs=0.01",
     .texts = &typed.tolerances},
    {"outliers", "COUNT",
     "pixels of a frame that may exceed max-abs, or differ at all where there is no threshold; a number or a "
     "share, such as 0.1%",
     "0", .text = &typed.outliers},
    {"only", "LAYERS", "compare just these layers or channels, as in color,alpha,Z", .texts = &typed.only},
    {"ignore", "LAYERS", "leave these out, as in 'Crypto*,coc'", .texts = &typed.ignore},
    {"pad-windows", NULL, "allow unequal data windows, and count pixels outside them as 0",
     .flag = &rules.pad_windows},
    {"range", NULL,
     "whether colour is linear light or encoded for a display; auto takes PNG and tone-mapped frames as ldr",
     "auto", .choice = &typed.range, .choices = range_names},
    {"metrics", NULL,
     "what to measure besides what the thresholds need; otherwise plain (no SSIM, FLIP, flicker or blotch), or all "
     "with --json, --csv or --report",
     .choice = &typed.metrics, .choices = metric_set_names},
    {"json", NULL, "print one JSON object a line for each frame", .flag = &outputs.json},
    {"csv", "FILE", "write a row for each frame; - is standard output", .text = &outputs.csv,
     .is_output = true},
    {"junit", "FILE", "write JUnit XML, with a test case for each frame; - is standard output",
     .text = &outputs.junit, .is_output = true},
    {"heatmap", "FILE.png",
     "draw each pixel's worst FLIP in any layer; a sequence needs #### in the name, and folders a folder",
     .text = &outputs.heatmap, .is_output = true},
    {"report", "DIR", "write DIR/index.html, with the frames sorted by error, a viewer and a plot",
     .text = &outputs.report_folder},
    {"report-frames", "N", "how many of the worst frames have their pictures in the report", "8",
     .integer = &outputs.report.most, .minimum = 0, .maximum = 1000},
    {0},
};

static const Tool tool = {
    .name = "exrdiff",
    .summary = "compare frames with references, and fail on a bad one",
    .operands = "TEST REFERENCE",
    .description =
        "TEST and REFERENCE are EXR or PNG files or sequences, or - for a stream on standard input. Channels "
        "are matched by name, and colour by its role. PNG values are compared as stored, over 0..1. Two folders are compared as a test suite, by relative path.\n\n"
        "Thresholds apply to every channel of every frame. With none, any difference fails. A missing frame "
        "or channel, unequal windows, and a NaN or infinity against anything else fail at any threshold.\n\n"
        "The exit status is 0 within tolerance, 1 for a difference and 2 for trouble.",
    .examples = "exrdiff test.exr reference.exr\n"
                "exrdiff --min-psnr 40 --tolerance Z=0.001 final.####.exr reference.####.exr\n"
                "exrdiff --allow-noise seed2.exr seed1.exr\n"
                "exrdiff --min-psnr 45 --junit result.xml renders/ approved/\n"
                "exrdiff --only color --max-flip 0.05 --report report denoised.####.exr clean.####.exr\n"
                "tonemap shot.exr | exrdiff --only color --max-abs 0.004 --heatmap heat.png - approved.png",
    .tables = {options},
    .traits = TOOL_NO_INPUT | TOOL_NO_OUTPUT | TOOL_READS_PNG | TOOL_NO_HISTORY,
    .most_operands = 2,
    .failure_status = STATUS_TROUBLE,
    .working_bytes_per_pixel = 16, // the heat map and the pictures
};

static char *joined(const TextList *list) {
    char *text = NULL;
    for (int index = 0; index < list->count; index++)
        string_append(&text, "%s%s", index ? "," : "", list->items[index]);
    return text;
}

// Comes first, so that a mistake in the other options leaves no earlier result behind.
static void start_outputs(const Arguments *arguments) {
    outputs.test = arguments->operand_count > 0 ? arguments->operands[0] : "";
    outputs.reference = arguments->operand_count > 1 ? arguments->operands[1] : "";
    outputs.is_suite = path_is_folder(outputs.test) || path_is_folder(outputs.reference);
    outputs_start(&outputs);
}

static void read_options(const Arguments *arguments) {
    if (arguments->operand_count != 2)
        fail_usage("give two inputs, TEST and REFERENCE; - is standard input");
    if (outputs.is_suite && path_is_folder(outputs.test) != path_is_folder(outputs.reference))
        fail_usage("%s: is no folder, though the other input is; give two folders, or two files or sequences",
                   path_is_folder(outputs.test) ? outputs.reference : outputs.test);
    if (outputs.is_suite && option_was_given(arguments, "frames"))
        fail_usage("--frames picks from sequences, and not from folders");
    rules.spares_names = thresholds.spares_names = outputs.is_suite;
    if (strcmp(outputs.test, "-") == 0 && strcmp(outputs.reference, "-") == 0)
        fail_usage("only one of TEST and REFERENCE can be standard input");

    *LIMIT(METRIC_BIAS) = typed.allow_noise ? BIAS_OF_NOISE : NAN;
    Error error;
    if (!limits_check(&thresholds.limits, &error))
        fail_usage("--%s", error.message);
    if (!thresholds_set_outliers(&thresholds, typed.outliers, &error))
        fail_usage("--outliers %s: %s", typed.outliers, error.message);
    for (int index = 0; index < typed.tolerances.count; index++)
        if (!thresholds_add_tolerance(&thresholds, typed.tolerances.items[index], &error))
            fail_usage("--tolerance %s: %s", typed.tolerances.items[index], error.message);
    rules.only = joined(&typed.only);
    rules.ignore = joined(&typed.ignore);
    rules.range = typed.range;

    bool shows_all = outputs.json || outputs.csv || outputs.report_folder;
    outputs.measured = typed.metrics >= 0 ? metric_sets[typed.metrics]
                       : shows_all        ? METRICS_ALL
                                          : METRICS_PLAIN;
    outputs.measured |= thresholds_metrics(&thresholds);
    if (outputs.heatmap || outputs.report_folder)
        outputs.measured |= METRIC_BIT(METRIC_FLIP);
}

static void release(Pairing *pairing) {
    if (!pairing->test)
        return;
    frame_free(pairing->test);
    frame_free(pairing->reference);
    pairing_free(pairing);
}

// Takes the frames, and leaves them in `previous` if flicker will need them. `suite` may be NULL.
static void compare_frames(Frame *test, Frame *reference, FrameResult result, Pairing *previous,
                           Suite *suite) {
    Pairing pairing = pairing_make(test, reference, &rules, &result);
    if (suite)
        suite_note_names(suite, &pairing);
    Heat heat = {0};
    measure_frame(&pairing, previous, &thresholds, outputs.measured,
                  outputs.heatmap || outputs.report_folder ? &heat : NULL, &result);
    outputs_add(&outputs, result, reference, &pairing, &heat);
    heat_free(&heat);
    release(previous);
    *previous = pairing;
    if (!(outputs.measured & METRIC_BIT(METRIC_FLICKER)))
        release(previous);
}

// Gives it the scores of a frame that cannot be compared.
static void add_uncompared(FrameResult result, const Frame *frame) {
    result.worst = scores_worst(outputs.measured);
    result.color = scores_none();
    result.severity = INFINITY;
    outputs_add(&outputs, result, frame, &(Pairing){0}, &(Heat){0});
}

static void fail_lone_frame(Frame *frame, bool is_test) {
    FrameResult result = {frame->number};
    *(is_test ? &result.test : &result.reference) = string_copy(frame->origin);
    result_add_failure(&result,
                       string_format("the %s lacks frame %d", is_test ? "reference" : "test", frame->number));
    add_uncompared(result, frame);
    frame_free(frame);
}

// A frame that both sides lack leaves the shot just as incomplete.
static void fail_holes(const FrameList *compared) {
    int step = frame_list_step(compared);
    for (int index = 1; index < compared->count; index++) {
        int missing = frames_missing_before(compared, step, index), end = compared->numbers[index];
        if (!missing)
            continue;
        FrameResult result = {end - missing * step, .test = string_copy(outputs.test)};
        result_add_failure(
            &result, missing == 1 ? string_format("both lack frame %d", result.number)
                                  : string_format("both lack frames %d to %d", result.number, end - step));
        add_uncompared(result, NULL);
    }
}

static void compare_sources(Job *job) {
    FramePairs inputs = frame_pairs_open(outputs.test, outputs.reference, &job->source_options);
    Pairing previous = {0};
    FrameList compared = {0};
    for (Frame *frames[2]; frame_pairs_next(&inputs, frames);) {
        outputs.is_sequence = inputs.several;
        // Frames that an earlier stage picked with --frames are not a whole shot either.
        const Frame *either = frames[1] ? frames[1] : frames[0];
        if (either->numbered && !job->source_options.frames && !inputs.tickets[frames[1] != NULL].is_chunk)
            APPEND(compared.numbers, compared.count, either->number);
        if (frames[0] && frames[1])
            compare_frames(
                frames[0], frames[1],
                (FrameResult){(frames[1]->numbered || !frames[0]->numbered ? frames[1] : frames[0])->number,
                              .test = string_copy(frames[0]->origin), string_copy(frames[1]->origin)},
                &previous, NULL);
        else
            fail_lone_frame(frames[0] ? frames[0] : frames[1], frames[0] != NULL);
        if (frames[0])
            job_count_frame(job, &inputs.tickets[0]);
    }
    release(&previous);
    frame_list_normalize(&compared);
    fail_holes(&compared);
    frame_list_free(&compared);
    frame_pairs_close(&inputs);
}

// Returns false if a file could not be read. The other files are still compared.
static bool compare_folders(Job *job) {
    Suite suite = suite_list(outputs.test, outputs.reference);
    Pairing previous = {0};
    bool all_read = true, all_compared = true;
    outputs.is_sequence = true;
    for (int index = 0; index < suite.count; index++) {
        const SuiteCase *next = &suite.cases[index];
        FrameResult result = {index + 1, string_copy(next->path),
                              next->files[0] ? string_copy(next->files[0]) : NULL,
                              next->files[1] ? string_copy(next->files[1]) : NULL};
        int number;
        if (path_frame_number(next->path, &number))
            result.number = number;
        if (index && !paths_share_shot(next->path, next[-1].path))
            release(&previous);
        Frame *frames[2];
        if (!result.test || !result.reference) {
            result_add_failure(&result,
                               string_format("the %s lacks this file", result.test ? "reference" : "test"));
            add_uncompared(result, NULL);
        } else if (suite_read(next, tool.working_bytes_per_pixel, frames, &result)) {
            compare_frames(frames[0], frames[1], result, &previous, &suite);
        } else {
            warning("%s", result.failures[0]);
            add_uncompared(result, NULL);
            all_read = false;
        }
        all_compared &= isfinite(outputs.results[index].severity);
        job_count_frame(
            job, &(Ticket){.more_follow = index + 1 < suite.count, .frames_left = suite.count - index - 1});
    }
    release(&previous);
    if (all_compared)
        suite_check_names(&suite, outputs.test, &rules, &thresholds);
    suite_free(&suite);
    return all_read;
}

int main(int argc, char **argv) {
    outputs_watch_command_line(argv);
    Job *job = job_start(&tool, argc, argv);
    start_outputs(&job->arguments);
    read_options(&job->arguments);
    bool all_read = true;
    if (outputs.is_suite)
        all_read = compare_folders(job);
    else
        compare_sources(job);
    bool passed = outputs_finish(&outputs);
    thresholds_free(&thresholds);
    job_finish(job);
    return !all_read ? STATUS_TROUBLE : passed ? 0 : STATUS_DIFFERENT;
}
