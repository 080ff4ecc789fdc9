#include "deep/flatten.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "deep/samples.h"
#include "kernels/convert.h"

#define NO_SAMPLE UINT32_MAX

typedef struct {
    DeepChannels *groups; // up to four channels that are composited by the same alpha
    int group_count;
    const Channel **picked;
    int picked_count;
} Plan;

typedef struct {
    DeepRow row;
    DeepScratch scratch;
    float *sums;
    uint32_t *picks;
} Flattener;

static bool is_picked(const Channel *channel) {
    static const char *const anywhere[] = {"ZBack", "coc", "cocBack", "id"};
    const char *dot = strrchr(channel->name, '.');
    for (int index = 0; index < COUNT_OF(anywhere); index++)
        if (strcasecmp(dot ? dot + 1 : channel->name, anywhere[index]) == 0)
            return true;
    return channel->type == PIXEL_UINT || strcmp(channel->name, "Z") == 0;
}

static void add_to_group(Plan *plan, const Part *part, Channel *channel) {
    DeepChannels own = deep_channels(part, (Channel *[4]){channel});
    for (DeepChannels *group = plan->groups; group && group < plan->groups + plan->group_count; group++) {
        for (int slot = 1; group->alpha == own.alpha && slot < 4; slot++) {
            if (!group->values[slot]) {
                group->values[slot] = channel;
                return;
            }
        }
    }
    APPEND(plan->groups, plan->group_count, own);
}

static Plan make_plan(const Part *part) {
    Plan plan = {0};
    for (int index = 0; index < part->channel_count; index++)
        if (is_picked(part->channels[index]))
            APPEND(plan.picked, plan.picked_count, part->channels[index]);
        else
            add_to_group(&plan, part, part->channels[index]);
    if (!plan.group_count) {
        APPEND(plan.groups, plan.group_count, deep_channels(part, (Channel *[4]){part->channels[0]}));
        plan.groups->values[0] = NULL;
    }
    return plan;
}

// Returns the source of the middle sample.
static uint32_t composite(DeepPixel pixel, float sums[4]) {
    float clear = 1;
    for (int index = 0; index < pixel.count && clear > 0; index++) {
        for (int slot = 0; slot < 4; slot++)
            sums[slot] += clear * pixel.samples[index].values[slot];
        clear *= 1 - pixel.samples[index].alpha;
    }
    float halfway = (1 + clear) / 2;
    int middle = 0;
    for (clear = 1; middle < pixel.count - 1; middle++)
        if ((clear *= 1 - pixel.samples[middle].alpha) <= halfway)
            break;
    return pixel.count ? pixel.samples[middle].source : NO_SAMPLE;
}

static void flatten_row(Flattener *flattener, const DeepChannels *group, int y) {
    Box window = group->part->deep.window;
    deep_row_read(&flattener->row, group, y);
    for (int x = 0; x < window.width; x++) {
        float sums[4] = {0};
        flattener->picks[x] =
            composite(deep_tidy(deep_row_pixel(&flattener->row, window.x + x), &flattener->scratch), sums);
        for (int slot = 0; slot < 4; slot++)
            flattener->sums[slot * window.width + x] = sums[slot];
    }
    for (int slot = 0; slot < 4 && group->values[slot]; slot++)
        channel_write_row(group->values[slot], window.x, y, window.width,
                          flattener->sums + slot * window.width);
}

static inline void pick_row(const Channel *channel, const uint32_t *picks, int y, size_t size) {
    static const uint32_t zero;
    char *row = channel_row(channel, y);
    const char *samples = channel->samples;
    for (int x = 0, width = channel->window.width; x < width; x++)
        memcpy(row + (size_t)x * size,
               picks[x] == NO_SAMPLE ? (const char *)&zero : samples + picks[x] * size, size);
}

void deep_flatten(const Part *part) {
    Plan plan = make_plan(part);
    Box window = part->deep.window;
    for (int index = 0; index < part->channel_count; index++)
        channel_allocate(part->channels[index]);
#pragma omp parallel if (deep_sample_count(&part->deep) > 1 << 14)
    {
        Flattener flattener = {.sums = NEW_ARRAY(float, 4 * window.width), NEW_ARRAY(uint32_t, window.width)};
#pragma omp for schedule(dynamic, 8)
        for (int y = window.y; y < window.y + window.height; y++) {
            // The first group comes last, since it has the main alpha, by which the others are picked.
            for (int group = plan.group_count - 1; group >= 0; group--)
                flatten_row(&flattener, &plan.groups[group], y);
            for (int index = 0; index < plan.picked_count; index++)
                if (plan.picked[index]->type == PIXEL_HALF)
                    pick_row(plan.picked[index], flattener.picks, y, 2);
                else
                    pick_row(plan.picked[index], flattener.picks, y, 4);
        }
        deep_row_free(&flattener.row);
        deep_scratch_free(&flattener.scratch);
        memory_free(flattener.sums);
        memory_free(flattener.picks);
    }
    memory_free(plan.groups);
    memory_free((void *)plan.picked);
}
