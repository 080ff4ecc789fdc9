#include "job/steps.h"

#include <string.h>

#include "base/memory.h"
#include "job/history.h"
#include "renderers/stamp.h"

#define STEPS_ATTRIBUTE "postlens/steps"
#define BY " by "

const char *const step_names[STEP_COUNT] = {
    [STEP_RELIGHT] = "relit",        [STEP_DENOISE] = "denoised",           [STEP_DEFOCUS] = "defocused",
    [STEP_TONE_MAP] = "tone mapped", [STEP_MOTION_BLUR] = "motion blurred",
};

static bool history_has_line(const Frame *frame, const char *start) {
    for (const char *line = history_of(frame); *line; line += *line == '\n') {
        if (strncmp(line, start, strlen(start)) == 0 && strchr(" \n", line[strlen(start)]))
            return true;
        line = strchrnul(line, '\n');
    }
    return false;
}

// Files written by 0.1.0 list no steps. Their history began its lines with these words.
static char *doer_in_old_file(const Frame *frame, Step step) {
    static const char *const lines[STEP_COUNT][5] = {
        [STEP_RELIGHT] = {"deferred"},
        [STEP_DENOISE] = {"svgf"},
        [STEP_DEFOCUS] = {"dofscatter", "dofgather", "bokeh", "lenstrace without --pinhole"},
        [STEP_TONE_MAP] = {"tonemap"}};
    for (const char *const *line = lines[step]; *line; line++)
        if (history_has_line(frame, *line))
            return string_copy(*line);
    return NULL;
}

// The attribute reads "denoised by svgf, defocused by bokeh".
char *step_doer(const Frame *frame, Step step) {
    static const char *const stamps[STEP_COUNT] = {
        [STEP_DEFOCUS] = "defocused", [STEP_MOTION_BLUR] = "motion_blurred"};
    if (stamps[step] && stamp_number(frame, stamps[step], 1, 1, 0) == 1)
        return string_copy("Blender");
    const char *steps = attributes_string(&frame->parts[0]->attributes, STEPS_ATTRIBUTE);
    if (!steps)
        return doer_in_old_file(frame, step);
    const char *entry = step == STEP_NONE ? NULL : strstr(steps, step_names[step]);
    const char *by = entry ? strstr(entry, BY) : NULL;
    return by ? string_format("%.*s", (int)strcspn(by + strlen(BY), ","), by + strlen(BY)) : NULL;
}

bool frame_has_had(const Frame *frame, Step step) {
    char *doer = step_doer(frame, step);
    bool found = doer;
    memory_free(doer);
    return found;
}

void frame_add_step(Frame *frame, Step step, const char *tool) {
    char *steps = NULL;
    for (Step each = STEP_NONE + 1; each < STEP_COUNT; each++) {
        char *doer = step_doer(frame, each);
        if (doer || each == step)
            string_append(&steps, "%s%s" BY "%s", steps ? ", " : "", step_names[each], doer ? doer : tool);
        memory_free(doer);
    }
    if (steps)
        attributes_set_string(&frame->parts[0]->attributes, STEPS_ATTRIBUTE, steps);
    memory_free(steps);
}

// The attribute has a line for each picture.
bool frame_add_step_layer(Frame *frame, Step step, const Part *part, const Channel *color) {
    Attributes *attributes = &frame->parts[0]->attributes;
    const char *part_name = attributes_string(&part->attributes, "name");
    char *name = string_format("postlens/%s", step_names[step]);
    char *line = string_format("\n%s/%s\n", part_name ? part_name : "", color->name);
    const char *listed = attributes_string(attributes, name);
    bool is_new = listed ? !strstr(listed, line) : !frame_has_had(frame, step);
    if (is_new) {
        char *lines = string_format("%s%s", listed ? listed : "\n", line + 1);
        attributes_set_string(attributes, name, lines);
        memory_free(lines);
    }
    memory_free(name);
    memory_free(line);
    return is_new;
}
