#include "pictures.h"

#include "base/memory.h"
#include "exrdiff/metrics/tally.h"
#include "kernels/convert.h"
#include "png/png.h"

typedef struct {
    Box window;
    const Heat *heat;
    Group group;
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

static void make_side_row(const void *context, int y, float *const rows[4]) {
    const Subject *subject = context;
    Box window = subject->window;
    for (int index = 0; index < subject->group.count; index++) {
        const ChannelPair *pair = &subject->group.pairs[index];
        channel_read_row(subject->of_test ? pair->test : pair->reference, window.x, window.y + y,
                         window.width, 0, rows[index]);
        SIMD(curve_row)(rows[index], window.width, pair->kind);
    }
}

static Picture encode(const Frame *frame, int channel_count, PngRowMaker *make_row, Subject subject) {
    const Part *part = frame->parts[0];
    subject.window = part->display_window;
    PngFormat format = {subject.window.width, subject.window.height,
                        channel_count,        8,
                        DISPLAY_SRGB,         .pixel_aspect = part_pixel_aspect(part)};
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

Picture picture_of_side(const Pairing *pairing, bool of_test) {
    Group group = pairing->groups[0];
    return encode(pairing->reference, group.count, make_side_row,
                  (Subject){.group = group, .of_test = of_test});
}
