// What a tool says about itself. Its main.c holds one of these, and hands it to job_start.
#pragma once

#include "channels/demand.h"
#include "cli/options.h"
#include "job/steps.h"

typedef enum {
    TOOL_NO_INPUT = 1 << 0,     // makes its own frames: job_read is never called, and operands are its own
    TOOL_NO_OUTPUT = 1 << 1,    // has no -o, --tee, --compression, --keep or --skip-existing
    TOOL_QUIET_OUTPUT = 1 << 2, // writes frames only when -o or --tee is given
    TOOL_READS_PNG = 1 << 3,
    TOOL_WRITES_PNG = 1 << 4,     // has --format, and calls job_set_png when job->format is FORMAT_PNG
    TOOL_NO_HISTORY = 1 << 5,     // changes nothing, so leaves no line
    TOOL_WRITES_DEEP = 1 << 6,    // keeps the samples of deep frames; other tools write their flattening
    TOOL_STEPS_BY_LAYER = 1 << 7, // its step is done once to each view layer, not once to the frame
} ToolTrait;

typedef struct {
    const char *name;
    const char *summary;     // one line, lower case, no full stop
    const char *operands;    // for the usage line; NULL is "[INPUT] [-o OUTPUT]"
    const char *description; // paragraphs, separated by "\n\n" and wrapped when printed
    const char *examples;    // one command a line
    const Option *tables[5]; // its own options, then any that it shares with other tools
    unsigned roles;          // ROLE_BITs: each brings --NAME and --NAME-file; any brings --layer and --view
    unsigned made_roles;     // ROLE_BITs that it exists to add, and that --keep therefore need not name
    // Whose pixels it reads, beyond its roles and what their options name; called once the options are set.
    // The others may be absent. NULL: any.
    ChannelReads (*reads)(const RoleChoices *roles);
    unsigned traits;
    Step step;               // noted in each frame; unless it is repeatable, it brings --again
    const char *built_in;    // counts among the settings, as the hash of built-in weights must; may be NULL
    const bool *writes_text; // a flag: when it is given, the tool itself writes text to job->output
    int most_operands;       // 0 is 1
    int failure_status;      // 0 is 1
    double working_bytes_per_pixel; // memory beyond the frames, to refuse a job from its header
} Tool;

// For a tool's `reads`.
static inline ChannelReads reads_only_roles(const RoleChoices *roles) {
    (void)roles;
    return (ChannelReads){.only = true};
}
