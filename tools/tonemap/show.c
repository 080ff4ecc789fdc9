#include "show.h"

#include <string.h>

#include "base/memory.h"
#include "job/history.h"
#include "picture.h"
#include "renderers/color_space.h"

static void encode_png(const Settings *settings, Job *job, const Picture *picture, const Part *part,
                       Frame *frame) {
    Box window = part->display_window;
    PngFormat format = {
        .width = window.width,
        .height = window.height,
        .channel_count = picture->channels[3] && settings->alpha == ALPHA_STRAIGHT ? 4 : 3,
        .bits = settings->bits,
        .display = settings->display,
        .is_data = picture->data_view || settings->is_untagged,
        .pixel_aspect = part_pixel_aspect(part),
        .history = history_of(frame),
    };
    // The display window may be far larger than the pixels that were read.
    Error error;
    if (!memory_admits((double)window.width * window.height * format.channel_count * format.bits / 4,
                       "a PNG of its display window", &error))
        fail("%s: %s", frame->origin, error.message);
    size_t size;
    void *bytes = picture_to_png(picture, window, &format, settings->options.dither, &size);
    job_set_png(job, frame, bytes, size);
}

// Data keeps its own channels, and its picture takes the place of R, G and B.
static void store_data_picture(const Picture *picture, Part *part) {
    static const char *const names[] = {"R", "G", "B", "A"};
    Channel made[4] = {0}, *targets[4];
    for (int index = 0; index < 4; index++) {
        made[index] = (Channel){.type = PIXEL_HALF, .window = part->data_window};
        targets[index] = &made[index];
        channel_allocate(targets[index]);
    }
    picture_to_channels(picture, targets);
    for (int index = 0; index < 4; index++) {
        Channel *channel = part_add_channel(part, names[index], PIXEL_HALF);
        memcpy(channel->pixels, made[index].pixels, made[index].row_bytes * part->data_window.height);
        memory_free(made[index].storage);
    }
    color_space_mark(&part->attributes, NULL);
}

void show_data(const Settings *settings, Job *job, const Subject *subject, Frame *frame) {
    const NumberList *range = &settings->options.range;
    DataView view = range->count ? (DataView){subject->kind, (float)range->values[0], (float)range->values[1]}
                                 : data_view_fit(subject->kind, subject->channels, subject->visible);
    verbose("%s: range: %g,%g", frame->origin, view.low, view.high);
    Picture picture = {subject->channels, .data_view = &view};
    if (job->format == FORMAT_PNG)
        encode_png(settings, job, &picture, subject->part, frame);
    else
        store_data_picture(&picture, subject->part);
}

void show_light(const Settings *settings, Job *job, const Subject *subject, const OcioProcessor *input_curve,
                ColorMatrix to_input, Frame *frame) {
    Development development = {settings->transform, to_input, settings->alpha, .input_curve = input_curve};
    memcpy(development.background, settings->background, sizeof development.background);
    Picture picture = {subject->channels, .development = &development};
    if (job->format == FORMAT_PNG) {
        encode_png(settings, job, &picture, subject->part, frame);
    } else {
        picture_to_channels(&picture, subject->channels);
        if (settings->is_untagged)
            color_space_mark_unknown(&subject->part->attributes);
        else
            color_space_mark(&subject->part->attributes, &displays[settings->display]);
    }
}
