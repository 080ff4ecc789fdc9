#include "highlights.h"

#include "base/memory.h"
#include "dofscatter/sectors.h"
#include "kernels/summed_table.h"

// A highlight is this many times as bright as the mean under its disc...
#define LEAST_CONTRAST 4.0f
// ...and by itself gives the disc this part of its light. So no more than 1 / LEAST_PART highlights overlap
// on average, whatever the radius. A lamp of more pixels than that has a soft rim anyway.
#define LEAST_PART 0.001f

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

static float threshold_for(const Search *search, Box pixels, int slice) {
    float reach = slice_reach(slice);
    Box grown = box_grow(pixels, (int)reach), under = patches_under(search->surfaces, grown);
    double light = summed_table_sum(&search->light, under, 0);
    int rows = min_int((under.y + under.height) * PATCH, search->surfaces->height) - under.y * PATCH;
    float mean = (float)(light / ((double)under.width * PATCH * rows));
    return max_float(mean, 1e-30f) * max_float(LEAST_CONTRAST, LEAST_PART * PI * reach * reach);
}

static bool take_pixel(const Surfaces *surfaces, int x, int y, const float *thresholds,
                       Highlight *highlight) {
    const DefocusScene *scene = surfaces->scene;
    ptrdiff_t at = y * surfaces->parts.stride + x;
    Layering pixel = layering_at(surfaces, at);
    // The light is the front surface's, unless that is drawn exactly anyway or has no part in the pixel.
    bool is_back = pixel.share < 1 && (pixel.share == 0 || fabsf(pixel.front) <= LAST_FULL_SLICE);
    float position = is_back ? pixel.back : pixel.front, brightness = 0;
    if (fabsf(position) <= LAST_FULL_SLICE)
        return false;
    for (int channel = 0; channel < 3; channel++)
        brightness += fabsf(scene->color[channel].pixels[at]);
    int slice = (int)(position < 0 ? floorf(position) : ceilf(position));
    // Gradually, so that nothing pops as a light fades.
    float part = min_float(brightness / thresholds[slice + LAST_SLICE] - 1, 1), off_axis[2];
    if (!(part > 0))
        return false;
    part = fabsf(set_taken(surfaces, at, is_back ? -part : part));
    off_axis_position(scene->display, (float)x, (float)y, off_axis);
    *highlight = (Highlight){x, y, slice,
                             .sprite = aperture_sprite(scene->aperture, reach_at(position) / surfaces->extent,
                                                       off_axis[0], off_axis[1])};
    for (int channel = 0; channel < 3; channel++)
        highlight->light[channel] =
            part * (is_back ? back_value : front_value)(surfaces, channel, at, pixel.share);
    return true;
}

// Fills in the threshold of each coarse slice in the patch, and returns whether any pixel could pass one.
static bool patch_thresholds(const Search *search, int column, int row, float thresholds[SLICE_COUNT]) {
    const Patch *patch = patch_at(search->surfaces, column, row);
    bool promising = false;
    for (SliceSet left = patch->visible & ~slice_range(-LAST_FULL_SLICE, LAST_FULL_SLICE); left;) {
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
    Highlight taken[PATCH * PATCH];
    int count = 0;
    for (int y = row * PATCH; y < min_int((row + 1) * PATCH, surfaces->height); y++)
        for (int x = column * PATCH; x < min_int((column + 1) * PATCH, surfaces->width); x++)
            count += take_pixel(surfaces, x, y, thresholds, &taken[count]);
#pragma omp critical(highlights)
    for (int index = 0; index < count; index++)
        APPEND(search->found.items, search->found.count, taken[index]);
}

static int compare_highlights(const void *first, const void *second) {
    const Highlight *a = first, *b = second;
    return a->slice != b->slice ? a->slice - b->slice : a->y != b->y ? a->y - b->y : a->x - b->x;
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
    if (search.found.count)
        plane_extend_edges(&surfaces->parts);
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
