#include "cli/shared_options.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/help.h"
#include "exr/exr.h"

enum { MOST_SHARED_OPTIONS = 2 * ROLE_COUNT + 24 };

// Static, since the parsed arguments point at these records.
static Option options[MOST_SHARED_OPTIONS];
static int option_count;

static void add(Option option) {
    options[option_count++] = option;
}

static void add_output_options(const Tool *tool, SharedSettings *settings) {
    static const char *const formats[] = {"exr", "png", NULL};
    add((Option){
        "output", "FILE",
        tool->traits & TOOL_QUIET_OUTPUT
            ? "also copy the frames to this file, pattern or -"
            : "a file, a pattern such as out.####.exr, or - for standard output, which is the default",
        .text = &settings->output, .letter = 'o', .is_output = true, .no_history = true});
    if (tool->traits & TOOL_WRITES_PNG)
        add((Option){"format", NULL, "the output's format, when its name does not say",
                     .choice = &settings->format, .choices = formats, .no_history = true});
    add((Option){
        "compression", NULL,
        "unless given, an untouched part keeps its own, and others are none on standard output and zip in files; only colour passes through a lossy codec",
        .choice = &settings->compression, .choices = compression_names, .no_history = true});
    add((Option){"keep", "NAMES",
                 "write only these, joined by commas: layers, channels, parts, roles such as color, or globs",
                 .texts = &settings->keep});
    add((Option){"drop", "NAMES", "write all but these, named as for --keep", .texts = &settings->drop});
    add((Option){"tee", "PATTERN", "also save the frames here", .text = &settings->tee, .is_output = true,
                 .no_history = true});
    add((Option){"skip-existing", NULL,
                 "leave alone output files that are whole, and made from these inputs and settings",
                 .flag = &settings->skip_existing, .no_history = true});
    add((Option){"dry-run", NULL,
                 "make nothing, here or further down the pipe, and list which output frames are done",
                 .flag = &settings->dry_run, .no_history = true});
}

static void add_role_options(const Tool *tool, RoleChoices *roles) {
    static char file_names[ROLE_COUNT][32], helps[ROLE_COUNT][2][80];
    for (int role = 0; role < ROLE_COUNT; role++) {
        if (!(tool->roles & ROLE_BIT(role)))
            continue;
        snprintf(file_names[role], sizeof file_names[role], "%s-file", role_names[role]);
        snprintf(helps[role][0], sizeof helps[role][0],
                 "the layer, or channels joined by commas, to use as %s", role_names[role]);
        snprintf(helps[role][1], sizeof helps[role][1], "take %s from this file or sequence",
                 role_names[role]);
        add((Option){role_names[role], "NAME", helps[role][0], .text = &roles->channels[role]});
        if (role != ROLE_COLOR)
            add((Option){file_names[role], "FILE", helps[role][1], .text = &roles->files[role],
                         .is_file = true});
    }
    add((Option){"layer", "NAME", "the view layer or part to use, when there are several",
                 .text = &roles->layer});
    add((Option){"view", "NAME", "the one stereo view to use", .text = &roles->view});
}

static void add_options(const Tool *tool, SharedSettings *settings, RoleChoices *roles) {
    static const char *const help_formats[] = {"text", "man", "completion", NULL};
    if (!(tool->traits & TOOL_NO_OUTPUT))
        add_output_options(tool, settings);
    add((Option){"frames", "LIST", "such as 1001-1100x2,1200; without it, every frame on disk",
                 .text = &settings->frames, .no_history = true});
    add((Option){
        "preroll", "N",
        "also pass N frames on each side of --frames down the pipe, for later tools with memory; they "
        "reach no file",
        "0", .integer = &settings->preroll, .maximum = LIMIT_PREROLL, .no_history = true});
    if (tool->roles)
        add_role_options(tool, roles);
    if (!step_is_repeatable(tool->step))
        add((Option){"again", NULL, "allow this step on a frame that has had it already",
                     .flag = &settings->again});
    add((Option){"threads", "N", "without it, from the environment, or the CPUs allowed",
                 .integer = &settings->threads, .minimum = 1, .maximum = 1024, .no_history = true});
    add((Option){"max-memory", "SIZE",
                 "such as 512M or 8G; without it, nine tenths of what the machine or cgroup allows",
                 .text = &settings->max_memory, .no_history = true});
    add((Option){"progress", NULL, "print 'Progress: N%' lines, for farm logs", .flag = &settings->progress,
                 .no_history = true});
    add((Option){"verbose", NULL, "print the channels chosen and the time of each step",
                 .flag = &settings->verbose, .letter = 'v', .no_history = true});
    add((Option){"help", "FORMAT", "print this help", .choice = &settings->help, .choices = help_formats,
                 .implied = "text", .letter = 'h'});
    add((Option){"version", NULL, "print the version", .flag = &settings->version});
}

Arguments shared_options_parse(const Tool *tool, int argc, char **argv, SharedSettings *settings,
                               RoleChoices *roles) {
    *settings = (SharedSettings){.compression = -1, .format = -1};
    add_options(tool, settings, roles);
    const Option *tables[COUNT_OF(tool->tables) + 2] = {0};
    int count = 0;
    for (; count < COUNT_OF(tool->tables) && tool->tables[count]; count++)
        tables[count] = tool->tables[count];
    tables[count] = options;

    Arguments arguments = options_parse(tables, argc, argv);
    if (settings->help < 0 && !settings->version)
        return arguments;
    if (settings->version)
        printf("%s (postlens) " POSTLENS_VERSION "\n", tool->name);
    else
        help_print(settings->help, tool, tables, options);
    arguments_free(&arguments);
    exit(fflush(stdout) == 0 ? 0 : 1);
}

size_t parse_memory_size(const char *text) {
    static const char units[] = "KMGT";
    char *rest;
    double bytes = strtod(text, &rest);
    rest += *rest == ' ';
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        rest++;
    }
    if (!(bytes >= 1 << 16 && bytes < 1e18) ||
        (*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0))
        fail_usage("--max-memory: '%s' is not a size such as 512M or 8G", text);
    return (size_t)bytes;
}
