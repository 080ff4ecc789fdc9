#include "pictures.h"

#include <string.h>

#include "base/memory.h"
#include "exrdiff/metrics/tally.h"
#include "kernels/convert.h"
#include "png/png.h"

typedef struct {
    Box window;
    const Heat *heat;
    Group group;
    const Survey *survey;
    bool of_test;
} Subject;

static void make_heat_row(const void *context, int y, float *const rows[4]) {
    const Subject *subject = context;
    Box window = subject->window;
    heat_read_row(subject->heat, window.x, window.y + y, window.width, rows[0]);
    for (int x = 0; x < window.width && !subject->heat->count; x++)
        rows[0][x] = HEAT_NON_FINITE;
    SIMD(heat_colors)(rows, window.width);
}

// Evenly in the logarithm where that is possible, as suits depth. White is left for the sky.
static void stretch(const Survey *survey, float *row, int count) {
    bool is_logarithmic = survey->low > 0;
    float span = is_logarithmic ? log2f(survey->high / survey->low) : survey->high - survey->low;
    for (int x = 0; x < count; x++) {
        float along = is_logarithmic ? log2f(row[x] / survey->low) : row[x] - survey->low;
        row[x] = along == 0 && span == 0 ? 0.5f : 0.08f + 0.8f * along / span;
    }
}

static void scatter_ids(float *row, int count) {
    for (int x = 0; x < count; x++) {
        uint32_t bits;
        memcpy(&bits, &row[x], sizeof bits);
        row[x] = bits ? 0.2f + 0.7f * (float)((bits ^ bits >> 15) * 0x9e3779b1U >> 24) / 255 : 0;
    }
}

static void make_side_row(const void *context, int y, float *const rows[4]) {
    const Subject *subject = context;
    Box window = subject->window;
    for (int index = 0; index < subject->group.count; index++) {
        const ChannelPair *pair = &subject->group.pairs[index];
        channel_read_row(subject->of_test ? pair->test : pair->reference, window.x, window.y + y,
                         window.width, 0, rows[index]);
        if (pair->kind == KIND_LABEL)
            scatter_ids(rows[index], window.width);
        else if (subject->survey->is_stretched)
            stretch(subject->survey, rows[index], window.width);
        else
            SIMD(curve_row)(rows[index], window.width, pair->kind);
    }
}

static void make_difference_row(const void *context, int y, float *const rows[4]) {
    const Subject *subject = context;
    Box window = subject->window;
    Box line = box_intersection((Box){window.x, window.y + y, window.width, 1}, group_window(subject->group));
    memset(rows[0], 0, sizeof(float) * (size_t)window.width);
    if (box_is_empty(line))
        return;
    float *errors = rows[0] + (line.x - window.x);
    for (int index = 0; index < subject->group.count; index++) {
        pair_read_row(&subject->group.pairs[index], line.x, line.y, line.width, rows[1], rows[2]);
        for (int x = 0; x < line.width; x++)
            errors[x] = max_float(errors[x], pixel_error(rows[1][x], rows[2][x]));
    }
    for (int x = 0; x < line.width; x++)
        if (errors[x] > 0 && isfinite(errors[x]))
            errors[x] =
                clamp_float(254 + DIFFERENCE_CODES_PER_STOP * log2f(errors[x] / subject->survey->largest), 1,
                            254) /
                255;
}

static Picture encode(const Frame *frame, int channel_count, PngRowMaker *make_row, Subject subject) {
    const Part *part = frame->parts[0];
    subject.window = part->display_window;
    PngFormat format = {subject.window.width,
                        subject.window.height,
                        channel_count,
                        8,
                        DISPLAY_SRGB,
                        .is_data = make_row == make_difference_row,
                        .pixel_aspect = part_pixel_aspect(part)};
    // A display window may be far larger than the pixels that were read.
    Error error;
    if (!memory_admits(2.0 * channel_count * format.width * format.height, "a picture of its display window",
                       &error))
        fail("%s: %s", frame->origin, error.message);
    Picture picture;
    picture.bytes = png_encode_rows(&format, make_row, &subject, &picture.size);
    return picture;
}

Picture picture_of_heat(const Heat *heat, const Frame *frame) {
    return encode(frame, 3, make_heat_row, (Subject){.heat = heat});
}

Picture picture_of_side(Group group, const Survey *survey, bool of_test, const Frame *frame) {
    return encode(frame, group.count, make_side_row, (Subject){.group = group, survey, of_test});
}

Picture picture_of_difference(Group group, const Survey *survey, const Frame *frame) {
    return encode(frame, 1, make_difference_row, (Subject){.group = group, survey});
}
