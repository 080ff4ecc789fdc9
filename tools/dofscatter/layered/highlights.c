#include "highlights.h"

#include "base/memory.h"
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

// Pixels share a sprite within squares of up to this part of their radius, and of a patch.
#define SHARING_SIZE (1.0f / 10)
#define SHARING_RADII 0.25f // of that size, by which their radii may differ

// The light that is taken from one sample.
typedef struct {
    int x, y;
    int layer; // of a deep frame; -1 for the planes
    bool is_back;
    float position, radius, transmittance;
    float part, brightness; // of what is taken
} Spark;

// One thread's.
typedef struct {
    const Surfaces *surfaces;
    const SummedTable *light; // of the patches
    const Tint *tints;
    int tint_count;
    Room room;
    Spark *sparks; // of the current patch, row by row
    int spark_count;
    HighlightRow *row;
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
    double light = summed_table_sum(search->light, under, 0);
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

static void add_spark(Search *search, Spark spark) {
    spark.radius = reach_at(spark.position) / search->surfaces->extent;
    APPEND(search->sparks, search->spark_count, spark);
}

static void take_pixel(Search *search, int x, int y, float brightness, const float *thresholds) {
    const Surfaces *surfaces = search->surfaces;
    Layering pixel = layering_at(surfaces, x, y);
    // The light is the front surface's, unless that is drawn exactly anyway or has no part in the pixel.
    bool is_back = pixel.share < 1 && (pixel.share == 0 || fabsf(pixel.front) <= LAST_UNSHAPED_SLICE);
    float position = is_back ? pixel.back : pixel.front;
    int parts = (int)(part_to_take(thresholds, position, brightness) * PART_ONE);
    if (!parts)
        return;
    Patch *patch = patch_at(surfaces, x / PATCH, y / PATCH);
    if (!patch->taken)
        patch->taken =
            memset(room_take(&search->room, PATCH * sizeof(PatchRow)), 0, PATCH * sizeof(PatchRow));
    patch->taken[y % PATCH][x % PATCH] = (int16_t)(is_back ? -parts : parts);
    float part = (float)parts / PART_ONE;
    add_spark(search,
              (Spark){x, y, -1, is_back, position,
                      .transmittance = surfaces->deep ? surfaces->deep->transmittance.pixels[pixel.at] : 1,
                      part, part * brightness});
}

static void take_layers(Search *search, int x, int y, const float *thresholds) {
    ptrdiff_t at = y * search->surfaces->stride + x;
    const Strip *strip = strip_at(search->surfaces->deep, at);
    for (int index = 0, lane = strip_lane(at); index < strip->count && strip->layers[index].alpha[lane] > 0;
         index++) {
        StripLayer *layer = &strip->layers[index];
        float brightness = 0;
        for (int channel = 0; channel < 3; channel++)
            brightness += fabsf(layer->values[channel][lane]);
        float part = part_to_take(thresholds, layer->position[lane], brightness);
        if (part == 0)
            continue;
        layer->kept[lane] = 1 - part;
        add_spark(search, (Spark){x, y, index, false, layer->position[lane],
                                  .transmittance = layer->transmittance[lane], part, part * brightness});
    }
}

// The sparks of one highlight, as sums weighted by their brightness. Places are from the first spark's.
typedef struct {
    float weight, x, y, squared, radius;
    float *light;
} Cluster;

static void add_to_cluster(const Surfaces *surfaces, const Spark *first, Spark *spark, Cluster *cluster) {
    float x = (float)(spark->x - first->x), y = (float)(spark->y - first->y), weight = spark->brightness;
    cluster->weight += weight;
    cluster->x += weight * x;
    cluster->y += weight * y;
    cluster->squared += weight * (x * x + y * y);
    cluster->radius += weight * spark->radius;
    Layering pixel = layering_at(surfaces, spark->x, spark->y);
    for (ValueSet left = surfaces->scatter->wanted; left;) {
        int value = value_take(&left);
        if (surfaces->values[value].channel != ALPHA)
            cluster->light[value] +=
                spark->part * (spark->layer >= 0
                                   ? *layer_values(&surfaces->values[value], pixel.at, spark->layer)
                               : spark->is_back ? back_value(&pixel, value)
                                                : front_value(surfaces, &pixel, value));
    }
    spark->part = 0;
}

// Takes a spark, and the later ones that may share its sprite.
static Cluster gather_cluster(Search *search, Spark *first) {
    size_t bytes = (size_t)search->surfaces->value_count * sizeof(float);
    Cluster cluster = {.light = memset(room_take(&search->room, bytes), 0, bytes)};
    int size = 1;
    while (size < PATCH && (float)(2 * size) <= fabsf(first->radius) * SHARING_SIZE)
        size *= 2;
    for (Spark *spark = first; spark < search->sparks + search->spark_count && (spark->y ^ first->y) < size;
         spark++)
        if (spark->part > 0 && (spark->x ^ first->x) < size && spark->transmittance == first->transmittance &&
            fabsf(spark->radius - first->radius) <= SHARING_RADII * (float)size &&
            outer_slice(spark->position) == outer_slice(first->position))
            add_to_cluster(search->surfaces, first, spark, &cluster);
    return cluster;
}

static void add_highlight(Search *search, Spark *first) {
    Cluster cluster = gather_cluster(search, first);
    float x = cluster.x / cluster.weight, y = cluster.y / cluster.weight,
          radius = cluster.radius / cluster.weight;
    // A rim that is w pixels wide has a variance of w^2 / 12. It gets the pixels' own spread besides.
    float rim = sqrtf(1 + 6 * max_float(cluster.squared / cluster.weight - x * x - y * y, 0)), off_axis[2];
    Sprite *sprites = room_take(&search->room, sizeof(Sprite) * (size_t)search->tint_count);
    HighlightRow *row = search->row;
    Highlight highlight = {outer_slice(first->position), first->x / PATCH, (float)first->x + x,
                           (float)first->y + y,          1 / rim,          first->transmittance,
                           .light = cluster.light,       sprites};
    off_axis_position(search->surfaces->scene->display, highlight.x, highlight.y, off_axis);
    for (int index = 0; index < search->tint_count; index++) {
        const Tint *tint = &search->tints[index];
        float own = radius * tint->scale;
        own = copysignf(sqrtf(max_float(own * own - RIM_VARIANCE, own * own / 2)), own);
        sprites[index] = aperture_sprite_like(row->count ? &row->items[row->count - 1].sprites[index] : NULL,
                                              &tint->aperture, own / rim, off_axis[0], off_axis[1]);
        sprites[index].gain /= rim * rim;
        int across = (int)((float)(sprites[index].reach_x + 1) * rim + 1),
            down = (int)((float)(sprites[index].reach_y + 1) * rim + 1);
        highlight.box = box_union(highlight.box, (Box){(int)highlight.x - across + 1,
                                                       (int)highlight.y - down + 1, 2 * across, 2 * down});
    }
    for (int value = 0; value < search->surfaces->value_count; value++)
        highlight.values |= cluster.light[value] != 0 ? value_bit(value) : 0;
    row->slices |= slice_bit(highlight.slice);
    APPEND(row->items, row->count, highlight);
}

// Fills in the threshold of each slice in the patch, and returns the least.
static float patch_thresholds(const Search *search, int column, int row, float thresholds[SLICE_COUNT]) {
    const Patch *patch = patch_at(search->surfaces, column, row);
    float least = INFINITY;
    for (SliceSet left = (patch->slices[SAMPLES_VISIBLE] | patch->slices[SAMPLES_OCCLUDED]) &
                         ~slice_range(-LAST_UNSHAPED_SLICE, LAST_UNSHAPED_SLICE);
         left;) {
        int slice = slice_take_nearest(&left);
        thresholds[slice + LAST_SLICE] =
            threshold_for(search, (Box){column * PATCH, row * PATCH, PATCH, PATCH}, slice);
        least = min_float(least, thresholds[slice + LAST_SLICE]);
    }
    return least;
}

static void search_patch(Search *search, int column, int row) {
    const Surfaces *surfaces = search->surfaces;
    float thresholds[SLICE_COUNT], least = patch_thresholds(search, column, row, thresholds);
    if (!(patch_at(surfaces, column, row)->peak > least))
        return;
    search->spark_count = 0;
    // The outermost pixels stand for all that lies beyond, and so stay in the slices.
    for (int y = max_int(row * PATCH, 1); y < min_int((row + 1) * PATCH, surfaces->height - 1); y++) {
        for (int x = max_int(column * PATCH, 1); x < min_int((column + 1) * PATCH, surfaces->width - 1);
             x++) {
            float brightness = pixel_brightness(surfaces->scene->color, y * surfaces->stride + x);
            if (brightness > least)
                take_pixel(search, x, y, brightness, thresholds);
            if (surfaces->deep)
                take_layers(search, x, y, thresholds);
        }
    }
    for (int index = 0; index < search->spark_count; index++)
        if (search->sparks[index].part > 0)
            add_highlight(search, &search->sparks[index]);
}

static int compare_floats(float a, float b) {
    return (a > b) - (a < b);
}

static int compare_highlights(const void *first, const void *second) {
    const Highlight *a = first, *b = second;
    return a->slice != b->slice     ? a->slice - b->slice
           : a->column != b->column ? a->column - b->column
           : a->y != b->y           ? compare_floats(a->y, b->y)
                                    : compare_floats(a->x, b->x);
}

Highlights highlights_extract(const Surfaces *surfaces, const Tint *tints, int tint_count) {
    Highlights found = {surfaces, .rows = NEW_ARRAY(HighlightRow, surfaces->patches_down)};
    if (!(surfaces->scatter->wanted & ~surfaces->mattes))
        return found;
    SummedTable light =
        summed_table_new(surfaces->patches_across, surfaces->patches_down, 1, read_patch_light, surfaces);
#pragma omp parallel if (surfaces->patches_across * surfaces->patches_down > 256)
    {
        Search search = {surfaces, &light, tints, tint_count, {surfaces->arena}};
#pragma omp for schedule(dynamic) nowait
        for (int row = 0; row < surfaces->patches_down; row++) {
            search.row = &found.rows[row];
            for (int column = 0; column < surfaces->patches_across; column++)
                search_patch(&search, column, row);
            if (search.row->count)
                qsort(search.row->items, (size_t)search.row->count, sizeof(Highlight), compare_highlights);
        }
        memory_free(search.sparks);
    }
    summed_table_free(&light);
    for (int row = 0; row < surfaces->patches_down; row++) {
        found.slices |= found.rows[row].slices;
        found.count += found.rows[row].count;
    }
    for (int index = 0; index < tint_count; index++)
        found.widest_scale = max_float(found.widest_scale, tints[index].scale);
    return found;
}

void highlights_free(Highlights *highlights) {
    for (int row = 0; row < highlights->surfaces->patches_down; row++)
        memory_free(highlights->rows[row].items);
    memory_free(highlights->rows);
}

// The first that lies in that slice and column, or later.
static int first_from(const HighlightRow *row, int slice, int column) {
    int first = 0;
    for (int end = row->count; first < end;) {
        const Highlight *middle = &row->items[(first + end) / 2];
        if (middle->slice < slice || (middle->slice == slice && middle->column < column))
            first = (first + end) / 2 + 1;
        else
            end = (first + end) / 2;
    }
    return first;
}

void highlights_find(const Highlights *highlights, int slice, Box box, HighlightList *list) {
    *list = (HighlightList){list->items};
    if (!(highlights->slices & slice_bit(slice)))
        return;
    float reach = slice_reach(slice) * highlights->widest_scale;
    Box under = patches_under(highlights->surfaces, box_grow(box, (int)(reach * (1 + 4 * SHARING_SIZE)) + 4));
    for (const HighlightRow *row = highlights->rows + under.y;
         row < highlights->rows + under.y + under.height; row++) {
        if (!(row->slices & slice_bit(slice)))
            continue;
        for (int index = first_from(row, slice, under.x), end = first_from(row, slice, under.x + under.width);
             index < end; index++) {
            Box lit = box_intersection(row->items[index].box, box);
            if (box_is_empty(lit))
                continue;
            list->box = box_union(list->box, lit);
            APPEND(list->items, list->count, &row->items[index]);
        }
    }
}
