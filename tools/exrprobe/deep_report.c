#include "deep_report.h"

#include <math.h>
#include <string.h>

#include "deep/samples.h"
#include "kernels/convert.h"

typedef struct {
    long empty, volumes, unsorted, overlapping;
    int most;
    float nearest, farthest;
} Survey;

static void survey_pixel(Survey *survey, DeepPixel pixel) {
    bool unsorted = false, overlapping = false;
    for (int index = 0; index < pixel.count; index++) {
        const DeepSample *sample = &pixel.samples[index];
        survey->volumes += sample->back > sample->front;
        survey->nearest = min_float(survey->nearest, sample->front);
        survey->farthest = max_float(survey->farthest, sample->back);
        unsorted |= index > 0 && deep_comes_before(sample, sample - 1);
    }
    deep_sort(pixel);
    for (int index = 1; index < pixel.count; index++)
        overlapping |= !deep_lies_behind(&pixel.samples[index], &pixel.samples[index - 1]);
    survey->empty += !pixel.count;
    survey->unsorted += unsorted;
    survey->overlapping += overlapping;
    survey->most = max_int(survey->most, pixel.count);
}

static double sample_value(const Channel *channel, uint32_t sample) {
    uint32_t whole;
    float value;
    if (channel->type == PIXEL_UINT)
        return *(uint32_t *)memcpy(&whole, channel_sample(channel, sample), sizeof whole);
    SIMD(floats_from_stored)(channel_sample(channel, sample), channel->type, &value, 1);
    return value;
}

// In their stored order, each with a value for every channel.
static void report_samples(Outline *outline, const Part *part, const int at[2]) {
    if (!box_contains(part->deep.window, (Box){at[0], at[1], 1, 1}))
        return;
    const uint32_t *starts = deep_row_starts(&part->deep, at[1]) + (at[0] - part->deep.window.x);
    outline_open(outline, "samples_at", NODE_LIST);
    for (uint32_t sample = starts[0]; sample < starts[1]; sample++) {
        outline_open(outline, NULL, NODE_TUPLE);
        for (int index = 0; index < part->channel_count; index++)
            outline_number(outline, NULL, sample_value(part->channels[index], sample));
        outline_close(outline);
    }
    outline_close(outline);
}

void report_deep(Outline *outline, const Part *part, const int *at) {
    Box window = part->deep.window;
    DeepChannels channels = {part, part_find_channel(part, "Z"), part_find_channel(part, "ZBack")};
    Survey survey = {.nearest = INFINITY, .farthest = -INFINITY};
    DeepRow row = {0};
    for (int y = window.y; y < window.y + window.height; y++) {
        deep_row_read(&row, &channels, y);
        for (int x = window.x; x < window.x + window.width; x++)
            survey_pixel(&survey, deep_row_pixel(&row, x));
    }
    deep_row_free(&row);
    double count = deep_sample_count(&part->deep);
    outline_open(outline, "deep", NODE_SECTION);
    outline_number(outline, "samples", count);
    outline_number(outline, "mean_per_pixel", count / window.width / window.height);
    outline_number(outline, "most_per_pixel", survey.most);
    outline_count(outline, "empty_pixels", survey.empty);
    outline_count(outline, "volume_samples", survey.volumes);
    outline_count(outline, "unsorted_pixels", survey.unsorted);
    outline_count(outline, "overlapping_pixels", survey.overlapping);
    outline_known(outline, "nearest", count > 0 && channels.front ? survey.nearest : NAN);
    outline_known(outline, "farthest", count > 0 && channels.front ? survey.farthest : NAN);
    if (at)
        report_samples(outline, part, at);
    outline_close(outline);
}
