#include "cli/job_files.h"

#include <inttypes.h>

#include "exr/exr.h"
#include "job/history.h"
#include "job/record.h"
#include "output/later_stages.h"
#include "output/output_file.h"
#include "output/protected.h"
#include "sequence/pattern.h"

static void add_note(JobFiles *files, const char *note) {
    string_append(&files->history, "%s", files->has_checksums ? "" : " #");
    history_add_word(&files->history, note);
    files->has_checksums = true;
}

void job_files_add_checksum(JobFiles *files, Digest digest) {
    char *checksum = string_format("%016" PRIx64, digest.low);
    add_note(files, checksum);
    memory_free(checksum);
}

static void protect(const char *name) {
    protect_input(name);
    later_stages_announce_input(name);
}

// An edited LUT or key file is another setting, though its name is the same.
void job_files_add_input(JobFiles *files, const char *path) {
    protect(path);
    Digest digest = digest_of_path(strcmp(path, "-") == 0 ? "/dev/stdin" : path);
    files->untraceable |= !digest_is_known(digest);
    if (!digest_is_known(digest))
        return; // if it is missing, the tool says so when it reads it
    job_files_add_checksum(files, digest);
}

static char *command_line(const Tool *tool, const Arguments *arguments, const SharedSettings *settings) {
    char *line = string_copy(tool->name);
    for (int index = 0; index < arguments->given_count; index++) {
        const GivenOption *given = &arguments->given[index];
        bool lossy =
            given->option->choice == &settings->compression && settings->compression >= COMPRESSION_PXR24;
        if (given->option->no_history && !lossy)
            continue;
        string_append(&line, " --%s", given->option->name);
        if (given->value)
            history_add_word(&line, given->value);
    }
    // Without input frames, the operands are what the picture is made from.
    for (int index = 0; tool->traits & TOOL_NO_INPUT && index < arguments->operand_count; index++)
        history_add_word(&line, arguments->operands[index]);
    return line;
}

JobFiles job_files_gather(const Tool *tool, const Arguments *arguments, const SharedSettings *settings) {
    JobFiles files = {command_line(tool, arguments, settings)};
    int side_count = 0;
    if (tool->built_in)
        add_note(&files, tool->built_in);
    for (int index = 0; index < arguments->given_count; index++) {
        const Option *option = arguments->given[index].option;
        const char *name = arguments->given[index].value;
        if (option->is_file && pattern_is_sequence(name)) {
            protect(name);
            APPEND(files.side_inputs, side_count, name);
        } else if (option->is_file) {
            job_files_add_input(&files, name);
        } else if (option->is_output && !output_is_stream(name)) {
            protect_output(name);
        }
    }
    APPEND(files.side_inputs, side_count, NULL);

    bool makes_frames = tool->traits & TOOL_NO_INPUT && !(tool->traits & TOOL_NO_OUTPUT);
    for (int index = 0; index < max_int(arguments->operand_count, 1); index++) {
        const char *name = arguments->operand_count ? arguments->operands[index] : "-";
        if (makes_frames)
            job_files_add_input(&files, name);
        else
            protect(name);
    }
    later_stages_announce_done();
    return files;
}

void job_files_free(JobFiles *files) {
    memory_free(files->history);
    memory_free(files->side_inputs);
}
