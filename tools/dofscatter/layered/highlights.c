#include "highlights.h"

#include "base/memory.h"

#include "dofscatter/sectors.h"
#include "kernels/summed_table.h"

// A highlight is this many times as bright as the mean under its disc...
#define LEAST_CONTRAST 4.0f
// ...and by itself gives the disc this part of its light. So no more than 1 / LEAST_PART highlights overlap
// on average, whatever the radius. A lamp of more pixels than that has a soft rim anyway.
#define LEAST_PART 0.001f
// Slices at full resolution have hard rims. But a very bright light shows both of the two that share it.
#define FULL_SLICE_CONTRAST 12.0f
enum { LAST_UNSHAPED_SLICE = 6 }; // up to a radius of 3 they lie too close for that
#define RIM_VARIANCE (1.0f / 3)   // that antialiasing adds to a shape, in squared radius

typedef struct {
    const Surfaces *surfaces;
    SummedTable light; // of the patches
    Highlights found;
} Search;

static void read_patch_light(const void *context, int row, double *cells) {
    const Surfaces *surfaces = context;
    for (int column = 0; column < surfaces->patches_across; column++)
        cells[column] = patch_at(surfaces, column, row)->light;
}

static int outer_slice(float position) {
    return (int)(position < 0 ? floorf(position) : ceilf(position));
}

static float threshold_for(const Search *search, Box pixels, int slice) {
    float reach = slice_reach(slice);
    Box grown = box_grow(pixels, (int)reach), under = patches_under(search->surfaces, grown);
    double light = summed_table_sum(&search->light, under, 0);
    int rows = min_int((under.y + under.height) * PATCH, search->surfaces->height) - under.y * PATCH;
    float mean = (float)(light / ((double)under.width * PATCH * rows));
    return max_float(mean, 1e-30f) *
           max_float(abs(slice) <= LAST_FULL_SLICE ? FULL_SLICE_CONTRAST : LEAST_CONTRAST,
                     LEAST_PART * PI * reach * reach);
}

// The part of a sample's light to draw as a highlight. It rises gradually, so that nothing pops as a light
// fades.
static float part_to_take(const float *thresholds, float position, float brightness) {
    if (fabsf(position) <= LAST_UNSHAPED_SLICE)
        return 0;
    return clamp_float(brightness / thresholds[outer_slice(position) + LAST_SLICE] - 1, 0, 1);
}

static Highlight *add_highlight(const Surfaces *surfaces, int x, int y, float position, float transmittance,
                                Highlights *found) {
    const DefocusScene *scene = surfaces->scene;
    float off_axis[2], radius = reach_at(position) / surfaces->extent;
    radius = copysignf(sqrtf(max_float(radius * radius - RIM_VARIANCE, radius * radius / 2)), radius);
    off_axis_position(scene->display, (float)x, (float)y, off_axis);
    Sprite sprite = aperture_sprite_like(found->count ? &found->items[found->count - 1].sprite : NULL,
                                         scene->aperture, radius, off_axis[0], off_axis[1]);
    APPEND(found->items, found->count,
           (Highlight){x, y, outer_slice(position), transmittance, .sprite = sprite});
    return &found->items[found->count - 1];
}

static void take_pixel(const Surfaces *surfaces, int x, int y, const float *thresholds, Highlights *found) {
    ptrdiff_t at = y * surfaces->parts.stride + x;
    Layering pixel = layering_at(surfaces, at);
    // The light is the front surface's, unless that is drawn exactly anyway or has no part in the pixel.
    bool is_back = pixel.share < 1 && (pixel.share == 0 || fabsf(pixel.front) <= LAST_UNSHAPED_SLICE);
    float position = is_back ? pixel.back : pixel.front, brightness = 0;
    for (int channel = 0; channel < 3; channel++)
        brightness += fabsf(surfaces->scene->color[channel].pixels[at]);
    float part = part_to_take(thresholds, position, brightness);
    if (part == 0)
        return;
    part = fabsf(set_taken(surfaces, at, is_back ? -part : part));
    Highlight *highlight = add_highlight(
        surfaces, x, y, position, surfaces->deep ? surfaces->deep->transmittance.pixels[at] : 1, found);
    for (int channel = 0; channel < 3; channel++)
        highlight->light[channel] =
            part * (is_back ? back_value : front_value)(surfaces, channel, at, pixel.share);
}

static void take_layers(const Surfaces *surfaces, int x, int y, const float *thresholds, Highlights *found) {
    ptrdiff_t at = y * surfaces->parts.stride + x;
    const Strip *strip = strip_at(surfaces->deep, at), *colored = strip_at(surfaces->scene->deep, at);
    for (int index = 0, lane = strip_lane(at); index < strip->count && strip->layers[index].alpha[lane] > 0;
         index++) {
        StripLayer *layer = &strip->layers[index];
        float brightness = 0;
        for (int channel = 0; channel < 3; channel++)
            brightness += fabsf(colored->layers[index].values[channel][lane]);
        float part = part_to_take(thresholds, layer->position[lane], brightness);
        if (part == 0)
            continue;
        layer->kept[lane] = 1 - part;
        Highlight *highlight =
            add_highlight(surfaces, x, y, layer->position[lane], layer->transmittance[lane], found);
        for (int channel = 0; channel < 3; channel++)
            highlight->light[channel] = part * layer->values[channel][lane];
    }
}

// Fills in the threshold of each slice in the patch, and returns whether any pixel could pass one.
static bool patch_thresholds(const Search *search, int column, int row, float thresholds[SLICE_COUNT]) {
    const Patch *patch = patch_at(search->surfaces, column, row);
    bool promising = false;
    for (SliceSet left = (patch->slices[SAMPLES_VISIBLE] | patch->slices[SAMPLES_OCCLUDED]) &
                         ~slice_range(-LAST_UNSHAPED_SLICE, LAST_UNSHAPED_SLICE);
         left;) {
        int slice = slice_take_nearest(&left);
        thresholds[slice + LAST_SLICE] =
            threshold_for(search, (Box){column * PATCH, row * PATCH, PATCH, PATCH}, slice);
        promising |= patch->peak > thresholds[slice + LAST_SLICE];
    }
    return promising;
}

static void search_patch(Search *search, int column, int row) {
    const Surfaces *surfaces = search->surfaces;
    float thresholds[SLICE_COUNT];
    if (!patch_thresholds(search, column, row, thresholds))
        return;
    Highlights taken = {0};
    // The outermost pixels stand for all that lies beyond, and so stay in the slices.
    for (int y = max_int(row * PATCH, 1); y < min_int((row + 1) * PATCH, surfaces->height - 1); y++) {
        for (int x = max_int(column * PATCH, 1); x < min_int((column + 1) * PATCH, surfaces->width - 1);
             x++) {
            take_pixel(surfaces, x, y, thresholds, &taken);
            if (surfaces->deep)
                take_layers(surfaces, x, y, thresholds, &taken);
        }
    }
#pragma omp critical(highlights)
    for (int index = 0; index < taken.count; index++)
        APPEND(search->found.items, search->found.count, taken.items[index]);
    memory_free(taken.items);
}

static int compare_highlights(const void *first, const void *second) {
    const Highlight *a = first, *b = second;
    int order = a->slice != b->slice ? a->slice - b->slice : a->y != b->y ? a->y - b->y : a->x - b->x;
    return order ? order : (a->sprite.radius > b->sprite.radius) - (a->sprite.radius < b->sprite.radius);
}

Highlights highlights_extract(const Surfaces *surfaces) {
    if (surfaces->settings->payload_is_coverage)
        return (Highlights){0};
    Search search = {surfaces, summed_table_new(surfaces->patches_across, surfaces->patches_down, 1,
                                                read_patch_light, surfaces)};
    int across = surfaces->patches_across, count = across * surfaces->patches_down;
#pragma omp parallel for schedule(dynamic, 64) if (count > 256)
    for (int index = 0; index < count; index++)
        search_patch(&search, index % across, index / across);

    summed_table_free(&search.light);

    Highlights found = search.found;
    if (found.count)
        qsort(found.items, (size_t)found.count, sizeof(Highlight), compare_highlights);
    for (int index = 0; index < found.count; index++)
        found.first[found.items[index].slice + LAST_SLICE + 1]++;
    for (int index = 0; index < SLICE_COUNT; index++)
        found.first[index + 1] += found.first[index];
    return found;
}
