#include "report.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "deep_report.h"
#include "job/history.h"
#include "renderers/camera.h"
#include "renderers/renderers.h"
#include "statistics.h"

static void report_box(Outline *outline, const char *key, Box box) {
    outline_open(outline, key, NODE_RECORD);
    if (outline->json) {
        outline_number(outline, "x", box.x);
        outline_number(outline, "y", box.y);
        outline_number(outline, "width", box.width);
        outline_number(outline, "height", box.height);
    } else {
        char *text = string_format("%dx%d at %d,%d", box.width, box.height, box.x, box.y);
        outline_text(outline, "box", text);
        memory_free(text);
    }
    outline_close(outline);
}

static void report_pair(Outline *outline, const char *key, double first, double second) {
    outline_open(outline, key, NODE_TUPLE);
    outline_number(outline, NULL, first);
    outline_number(outline, NULL, second);
    outline_close(outline);
}

// Returns how many of its pixels are NaN or infinite.
static long report_channel(Outline *outline, const Channel *channel, const int *at) {
    static const char *const types[] = {
        [PIXEL_UINT] = "uint", [PIXEL_HALF] = "half", [PIXEL_FLOAT] = "float"};
    Statistics found = channel_statistics(channel);
    long bad_count = found.nan_count + found.infinite_count;
    double value;
    outline_open(outline, NULL, NODE_RECORD);
    outline_text(outline, "name", channel->name);
    outline_text(outline, "type", types[channel->type]);
    if (at && channel_value(channel, at[0], at[1], &value))
        outline_number(outline, "value", value);
    else if (at)
        outline_text(outline, "value", outline->json ? NULL : "none");
    outline_known(outline, "min", found.finite_count ? found.least : NAN);
    outline_known(outline, "max", found.finite_count ? found.greatest : NAN);
    outline_known(outline, "mean", found.finite_count ? found.sum / (double)found.finite_count : NAN);
    outline_count(outline, "negative", found.negative_count);
    outline_count(outline, "nan", found.nan_count);
    outline_count(outline, "infinite", found.infinite_count);
    if (bad_count)
        report_pair(outline, "first_bad", found.first_bad[0], found.first_bad[1]);
    outline_close(outline);
    return bad_count;
}

// Vectors, matrices and chromaticities are all runs of floats.
static bool holds_floats(const Attribute *attribute) {
    size_t length = strlen(attribute->type);
    return length > 0 &&
           (attribute->type[length - 1] == 'f' || strcmp(attribute->type, "chromaticities") == 0) &&
           attribute->size > 0 && attribute->size <= sizeof(Matrix4) && attribute->size % sizeof(float) == 0;
}

static void report_attribute(Outline *outline, const Attribute *attribute) {
    const Attributes alone = {(Attribute *)attribute, 1};
    const char *text = attributes_string(&alone, attribute->name);
    double number;
    outline_open(outline, NULL, NODE_RECORD);
    outline_text(outline, "name", attribute->name);
    outline_text(outline, "type", attribute->type);
    if (text) {
        outline_text(outline, "value", text);
    } else if (attributes_number(&alone, attribute->name, &number)) {
        outline_number(outline, "value", number);
    } else if (holds_floats(attribute)) {
        float values[sizeof(Matrix4) / sizeof(float)];
        memcpy(values, attribute->value, attribute->size);
        outline_open(outline, "value", NODE_TUPLE);
        for (size_t index = 0; index < attribute->size / sizeof(float); index++)
            outline_number(outline, NULL, values[index]);
        outline_close(outline);
    } else {
        outline_number(outline, "bytes", (double)attribute->size);
    }
    outline_close(outline);
}

static long report_part(Outline *outline, const Part *part, int number, const ReportSettings *settings) {
    long bad_count = 0;
    outline_open(outline, NULL, NODE_SECTION);
    outline_number(outline, "part", number);
    outline_text(outline, "name", attributes_string(&part->attributes, "name"));
    outline_text(outline, "view", attributes_string(&part->attributes, "view"));
    report_box(outline, "display_window", part->display_window);
    report_box(outline, "data_window", part->data_window);
    outline_number(outline, "pixel_aspect", part_pixel_aspect(part));
    outline_open(outline, "channels", NODE_LIST);
    for (int index = 0; index < part->channel_count; index++)
        bad_count += report_channel(outline, part->channels[index], settings->at);
    outline_close(outline);
    if (part->deep.starts)
        report_deep(outline, part, settings->at);
    if (settings->attributes) {
        outline_open(outline, "attributes", NODE_LIST);
        for (int index = 0; index < part->attributes.count; index++)
            report_attribute(outline, &part->attributes.items[index]);
        outline_close(outline);
    }
    outline_close(outline);
    return bad_count;
}

static void report_meaning(Outline *outline, Role role, const Layer *layer) {
    if (role == ROLE_DEPTH) {
        DepthRange range = depth_range(layer->channels[0]);
        Box window = layer->part->data_window;
        outline_text(outline, "type", depth_type_names[layer->depth_type]);
        outline_known(outline, "min", range.surface_count ? range.least : NAN);
        outline_known(outline, "max", range.surface_count ? range.greatest : NAN);
        outline_count(outline, "sky_pixels", (long)window.width * window.height - range.surface_count);
    }
    if (role == ROLE_MOTION || role == ROLE_FORWARD_MOTION)
        report_pair(outline, "scale", layer->motion_scale[0], layer->motion_scale[1]);
    if (role == ROLE_NORMAL || role == ROLE_POSITION)
        outline_text(outline, "space", layer->camera_space ? "camera" : "world");
    outline_flag(outline, "unsure", layer->unsure);
}

static void report_role(Outline *outline, const Frame *frame, Role role, const Layer *layer) {
    outline_open(outline, role_names[role], NODE_RECORD);
    outline_open(outline, "channels", NODE_TUPLE);
    for (int slot = 0; slot < 4 && layer->channels[slot]; slot++)
        outline_text(outline, NULL, layer->channels[slot]->name);
    outline_close(outline);
    for (int number = 0; number < frame->part_count; number++)
        if (frame->parts[number] == layer->part && (outline->json || frame->part_count > 1))
            outline_number(outline, "part", number);
    outline_text(outline, "file", frame->companions[role] ? frame->companions[role]->origin : NULL);
    report_meaning(outline, role, layer);
    outline_close(outline);
}

// A problem with the colour is every role's problem, and is told once.
static void add_problem(char ***problems, int *count, const char *message) {
    for (int index = 0; index < *count; index++)
        if (strcmp((*problems)[index], message) == 0)
            return;
    APPEND(*problems, *count, string_copy(message));
}

static void report_roles(Outline *outline, const Frame *frame, const RoleChoices *choices) {
    char **problems = NULL;
    int problem_count = 0;
    outline_open(outline, "roles", NODE_SECTION);
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Layer layer;
        Error error;
        if (!role_find(frame, choices, role, &layer, &error))
            add_problem(&problems, &problem_count, error.message);
        else if (layer.part)
            report_role(outline, frame, role, &layer);
    }
    outline_close(outline);
    if (!problem_count && !outline->json)
        return;
    outline_open(outline, "problems", NODE_LIST);
    for (int index = 0; index < problem_count; index++) {
        outline_text(outline, NULL, problems[index]);
        memory_free(problems[index]);
    }
    outline_close(outline);
    memory_free(problems);
}

// The main view's roles are at the top level, where a frame without views has them too.
static void report_views(Outline *outline, const Frame *frame, const RoleChoices *choices) {
    char *views[MOST_VIEWS];
    int count = frame_views(frame, views);
    outline_text(outline, "view", choices->view ? choices->view : views[0]);
    report_roles(outline, frame, choices);
    if (count > 1 && !choices->view) {
        outline_open(outline, "other_views", NODE_LIST);
        for (int index = 1; index < count; index++) {
            RoleChoices viewed = roles_in_view(choices, views[index]);
            outline_open(outline, NULL, NODE_SECTION);
            outline_text(outline, "view", views[index]);
            report_roles(outline, frame, &viewed);
            outline_close(outline);
        }
        outline_close(outline);
    }
    for (int index = 0; index < count; index++)
        memory_free(views[index]);
}

static void report_lens(Outline *outline, const Frame *frame) {
    Camera camera = camera_read(frame, NULL);
    outline_open(outline, "lens", NODE_SECTION);
    outline_known(outline, "focal", camera.focal);
    outline_known(outline, "sensor", camera.sensor);
    outline_known(outline, "field_of_view", camera.field_of_view);
    outline_known(outline, "fstop", camera.fstop);
    outline_known(outline, "focus", camera.focus);
    outline_known(outline, "focus_in_meters", camera.focus_meters);
    outline_known(outline, "meters_per_unit", camera.meters_per_unit);
    outline_flag(outline, "has_matrices", camera.has_world_to_camera && camera.has_world_to_ndc);
    outline_close(outline);
}

static void report_history(Outline *outline, const Frame *frame) {
    char *history = string_copy(history_of(frame)), *rest = history;
    outline_open(outline, "history", NODE_LIST);
    for (char *line; (line = strsep(&rest, "\n"));)
        if (*line)
            outline_text(outline, NULL, line);
    outline_close(outline);
    memory_free(history);
}

void report_frame(Outline *outline, const Frame *frame, const Ticket *ticket,
                  const ReportSettings *settings) {
    const Renderer *renderer = renderer_of(frame);
    long bad_count = 0;
    outline_open(outline, NULL, NODE_SECTION);
    outline_text(outline, "file", frame->origin);
    outline_known(outline, "frame", frame->numbered ? (double)frame->number : NAN);
    outline_flag(outline, "preroll", ticket->preroll);
    outline_text(outline, "renderer", renderer ? renderer->name : NULL);
    if (settings->at)
        report_pair(outline, "at", settings->at[0], settings->at[1]);
    outline_open(outline, "parts", NODE_LIST);
    for (int number = 0; number < frame->part_count; number++)
        bad_count += report_part(outline, frame->parts[number], number, settings);
    outline_close(outline);
    outline_number(outline, "bad_values", (double)bad_count);
    report_views(outline, frame, settings->roles);
    report_lens(outline, frame);
    report_history(outline, frame);
    char record[RECORD_TEXT_SIZE];
    record_format(&ticket->record, record);
    outline_text(outline, "made_from", digest_is_known(ticket->record.everything) ? record : NULL);
    outline_close(outline);
}
