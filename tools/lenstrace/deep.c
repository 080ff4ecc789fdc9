#include "deep.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "deep/flatten.h"
#include "kernels/convert.h"

enum { MOST_SAMPLES = 32, DEEP_SPAN = 64 };
#define SAME_DEPTH 0.02f // of the depth, within which the hits on one object are one sample

typedef struct {
    Sums light;
    double inverse_depths;
    int id;
} Group;

typedef struct {
    Group groups[MOST_SAMPLES];
    int count;
} GroupedPixel;

typedef struct {
    Pixel *samples;
    uint32_t count;
} SampleRow;

static float depth_of(const Group *group) {
    return (float)(group->light.count / group->inverse_depths);
}

// A pixel that has all the samples it may have adds to the nearest in depth.
static Group *group_for(GroupedPixel *pixel, int id, float depth) {
    Group *nearest = NULL;
    float least = INFINITY;
    for (Group *group = pixel->groups; group < pixel->groups + pixel->count; group++) {
        float distance = fabsf(depth_of(group) - depth);
        if (group->id == id && distance <= SAME_DEPTH * depth)
            return group;
        nearest = distance < least ? group : nearest;
        least = min_float(distance, least);
    }
    if (nearest && pixel->count == MOST_SAMPLES)
        return nearest;
    pixel->groups[pixel->count] = (Group){.id = id};
    return &pixel->groups[pixel->count++];
}

static Sums *sums_for_path(const Exposure *exposure, int x, Ray ray, const FirstHit *hit) {
    float depth =
        hit->body
            ? max_float(hit->distance * vector3_dot(ray.direction, exposure->views[THIS_FRAME].axes.z), 1e-9f)
            : SKY_DEPTH;
    Group *group = group_for((GroupedPixel *)exposure->sorter_context + x,
                             hit->body ? (int)(hit->body - exposure->world->bodies) + 1 : 0, depth);
    group->inverse_depths += 1.0 / depth;
    return &group->light;
}

static int compare_depths(const void *first, const void *second) {
    float a = depth_of(first), b = depth_of(second);
    return a != b ? (a > b ? 1 : -1) : ((const Group *)first)->id - ((const Group *)second)->id;
}

// A sample covers its share of the rays that nearer ones left, so that "over" adds the shares up again.
static void add_samples(GroupedPixel *pixel, SampleRow *row) {
    qsort(pixel->groups, (size_t)pixel->count, sizeof(Group), compare_depths);
    int rays_left = 0;
    for (int index = 0; index < pixel->count; index++)
        rays_left += pixel->groups[index].light.count;
    float depth = 0;
    for (const Group *group = pixel->groups; group < pixel->groups + pixel->count; group++) {
        Sums share = group->light;
        share.count = rays_left;
        rays_left -= group->light.count;
        Pixel sample;
        pixel_set_means(&share, &sample);
        // Samples at the very same depth would be merged by another rule.
        sample.depth = depth = max_float(depth_of(group), nextafterf(depth, INFINITY));
        sample.id = (float)group->id;
        if (sample.alpha > 0 || vector3_dot(sample.color, sample.color) > 0)
            APPEND(row->samples, row->count, sample);
    }
}

// Leaves each pixel's count in the place of the next pixel's start.
static SampleRow render_row(Exposure exposure, int y, int width, uint32_t *starts) {
    SampleRow row = {0};
    GroupedPixel *pixels = exposure.sorter_context = memory_allocate(DEEP_SPAN * sizeof(GroupedPixel));
    exposure.sorter = sums_for_path;
    for (int left = 0; left < width; left += DEEP_SPAN) {
        int count = min_int(DEEP_SPAN, width - left);
        for (int x = 0; x < count; x++)
            pixels[x].count = 0;
        light_add(&exposure, left, y, count, NULL);
        for (int x = 0; x < count; x++) {
            uint32_t before = row.count;
            add_samples(&pixels[x], &row);
            starts[left + x + 1] = row.count - before;
        }
    }
    memory_free(pixels);
    return row;
}

static void store_samples(Part *part, const SampleRow *rows, const Output *output) {
    Channel *channel = part_declare_channel(part, output->name, output->type);
    channel_allocate_samples(channel, &part->deep);
#pragma omp parallel for
    for (int y = 0; y < part->data_window.height; y++)
        for (uint32_t index = 0; index < rows[y].count; index++) {
            const float *value = (const float *)((const char *)&rows[y].samples[index] + output->offset);
            void *stored = channel_sample(channel, *deep_row_starts(&part->deep, y) + index);
            SIMD(floats_to_stored)(value, channel->type, stored, 1);
        }
}

void deep_render(const Exposure *exposure, Part *part, unsigned roles, bool all_float, Progress *progress,
                 void *context) {
    Box window = part->data_window;
    uint32_t *starts = part_make_deep(part);
    SampleRow *rows = NEW_ARRAY(SampleRow, window.height);
    atomic_int done = 0;
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < window.height; y++) {
        rows[y] = render_row(*exposure, y, window.width, deep_row_starts(&part->deep, y));
        progress(context, (double)++done / window.height);
    }
    for (size_t pixel = 0; pixel < (size_t)window.width * (size_t)window.height; pixel++)
        if ((starts[pixel + 1] += starts[pixel]) > LIMIT_DEEP_SAMPLES)
            fail("the frame is over the limit of %d deep samples; make it smaller", LIMIT_DEEP_SAMPLES);
    Output outputs[MOST_OUTPUTS];
    int count = passes_list_outputs((roles & DEEP_ROLES) | ROLE_BIT(ROLE_COLOR) | ROLE_BIT(ROLE_DEPTH),
                                    all_float, outputs);
    for (int index = 0; index < count; index++)
        store_samples(part, rows, &outputs[index]);
    for (int y = 0; y < window.height; y++)
        memory_free(rows[y].samples);
    memory_free(rows);
    deep_flatten(part);
}
