#include "outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "exrdiff/suite.h"
#include "formats.h"
#include "output/file_identity.h"
#include "output/output_file.h"
#include "sequence/pattern.h"

typedef enum { DOCUMENT_CSV, DOCUMENT_JUNIT, DOCUMENT_HTML } Document;

static bool is_standard_stream(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static int standard_output_users(const Outputs *outputs) {
    return outputs->json + is_standard_stream(outputs->csv) + is_standard_stream(outputs->junit);
}

static char *report_path(const Outputs *outputs) {
    return outputs->report_folder ? string_format("%s/index.html", outputs->report_folder) : NULL;
}

static void save(const Outputs *outputs, Document document, const char *path) {
    if (!path)
        return;
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    if (!out)
        fail("%s: %s", path, strerror(errno));
    if (document == DOCUMENT_CSV)
        write_csv(out, outputs->results, outputs->count);
    else if (document == DOCUMENT_JUNIT)
        write_junit(out, outputs->test, outputs->results, outputs->count);
    else
        report_write(out, &outputs->report, outputs->test, outputs->reference, outputs->results,
                     outputs->count);
    if (ferror(out) || fclose(out))
        fail("%s: there is not enough memory to make it", path);
    output_file_save(path, bytes, size);
    free(bytes);
}

// A picture written there would replace a file of the suite, or join it.
static void refuse_within_suite(const Outputs *outputs, const char *path) {
    char *inner = path_resolved(path);
    string_append(&inner, "/");
    for (int side = 0; side < 2; side++) {
        const char *folder = side ? outputs->reference : outputs->test;
        char *outer = path_resolved(folder);
        string_append(&outer, "/");
        if (strncmp(inner, outer, strlen(outer)) == 0)
            fail_usage("%s: lies in %s, which is also an input; write to another name", path, folder);
        memory_free(outer);
    }
    memory_free(inner);
}

static void check_heat_map(const Outputs *outputs) {
    const char *extension = strrchr(outputs->heatmap, '.');
    bool is_png = extension && strcasecmp(extension, ".png") == 0;
    if (!outputs->is_suite && !is_png)
        fail_usage("%s: the heat map is a PNG; give a name that ends in .png", outputs->heatmap);
    if (outputs->is_suite && (is_png || !*outputs->heatmap))
        fail_usage("'%s': each file of a folder has its own heat map; give --heatmap a folder",
                   outputs->heatmap);
    if (outputs->is_suite)
        refuse_within_suite(outputs, outputs->heatmap);
}

static void check_paths(const Outputs *outputs) {
    for (int index = 0; index < 2 && outputs->is_suite; index++) {
        const char *path = index ? outputs->csv : outputs->junit;
        if (path && path_is_picture(path))
            refuse_within_suite(outputs, path);
    }
    if (outputs->report_folder && !*outputs->report_folder)
        fail_usage("--report needs the name of a folder");
    if (standard_output_users(outputs) > 1)
        fail_usage("only one of --json, --csv and --junit can go to standard output; give the others a file");
    if (outputs->csv && outputs->junit && strcmp(outputs->csv, outputs->junit) == 0)
        fail_usage("%s: --csv and --junit need a file each", outputs->csv);
}

static char *old_page; // NULL once this run has replaced it

static void remove_old_page(void) {
    if (old_page && file_is_report(old_page))
        unlink(old_page);
}

void outputs_watch_command_line(char **argv) {
    static const char option[] = "--report=";
    Outputs named = {0};
    for (char **word = argv; *word; word++) {
        if (strcmp(*word, "--report") == 0)
            named.report_folder = word[1];
        else if (strncmp(*word, option, strlen(option)) == 0)
            named.report_folder = *word + strlen(option);
    }
    old_page = report_path(&named);
    failure_set_clean_up(remove_old_page);
}

void outputs_start(const Outputs *outputs) {
    check_paths(outputs);
    // If this run dies, a build server must not find the last one's pass.
    char *page = report_path(outputs);
    const char *paths[] = {
        [DOCUMENT_CSV] = outputs->csv, [DOCUMENT_JUNIT] = outputs->junit, [DOCUMENT_HTML] = page};
    for (int document = 0; document < COUNT_OF(paths); document++)
        if (paths[document] && !output_is_stream(paths[document]))
            save(outputs, document, paths[document]);
    memory_free(page);
    memory_free(old_page);
    old_page = NULL;
    if (outputs->heatmap)
        check_heat_map(outputs);
}

static void save_heat_map(const Outputs *outputs, const FrameResult *result, const Frame *frame,
                          const Heat *heat) {
    if (outputs->is_sequence && !outputs->is_suite && !pattern_is_sequence(outputs->heatmap))
        fail("%s: several frames cannot share one heat map; put #### in its name", outputs->heatmap);
    char *path = outputs->is_suite ? string_format("%s/%s.png", outputs->heatmap, result->path)
                                   : pattern_path(outputs->heatmap, result->number);
    if (outputs->is_suite)
        refuse_within_suite(outputs, path);
    Picture picture = picture_of_heat(heat, frame);
    output_file_save(path, picture.bytes, picture.size);
    memory_free(picture.bytes);
    memory_free(path);
}

static void flush_standard_output(void) {
    if (fflush(stdout) || ferror(stdout))
        fail("standard output: %s", strerror(errno));
}

void outputs_add(Outputs *outputs, FrameResult result, const Frame *frame, const Pairing *pairing,
                 const Heat *heat) {
    if (outputs->heatmap && frame)
        save_heat_map(outputs, &result, frame, heat);
    if (outputs->json)
        write_json_frame(stdout, &result);
    else if (!standard_output_users(outputs) && outputs->is_sequence)
        write_text_row(stdout, &result, outputs->measured, outputs->count == 0);
    else if (!standard_output_users(outputs))
        write_text_frame(stdout, &result, outputs->measured);
    flush_standard_output();
    APPEND(outputs->results, outputs->count, result);
    if (outputs->report_folder)
        report_consider(&outputs->report, outputs->results, outputs->count - 1, pairing, heat);
    result_free_channels(&outputs->results[outputs->count - 1]);
}

bool outputs_finish(Outputs *outputs) {
    if (!standard_output_users(outputs) && outputs->is_sequence)
        write_text_summary(stdout, outputs->results, outputs->count, outputs->measured);
    flush_standard_output();
    char *page = report_path(outputs);
    save(outputs, DOCUMENT_CSV, outputs->csv);
    save(outputs, DOCUMENT_HTML, page);
    save(outputs, DOCUMENT_JUNIT, outputs->junit);
    memory_free(page);

    bool passed = count_failed(outputs->results, outputs->count) == 0;
    for (int index = 0; index < outputs->count; index++)
        result_free(&outputs->results[index]);
    memory_free(outputs->results);
    report_free(&outputs->report);
    return passed;
}
