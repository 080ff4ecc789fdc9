#include "tile.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

Filter filter_gaussian(double sigma, int radius) {
    Filter filter = {radius};
    double sum = 0;
    for (int tap = -radius; tap <= radius; tap++)
        sum += exp(-tap * tap / (2 * sigma * sigma));
    for (int tap = -radius; tap <= radius; tap++)
        filter.weights[tap + radius] = (float)(exp(-tap * tap / (2 * sigma * sigma)) / sum);
    return filter;
}

void tile_blur(const Tile *tile, const Filter *filter, const float *from, float *to) {
    float *between = tile->work[TILE_WORK_PLANES - 1];
    SIMD(tile_filter_rows)(filter, tile->height, filter->radius, from, between);
    SIMD(tile_filter_columns)(filter, tile->height, between, to);
}

static void repeat_ends(float *row, int first, int end) {
    for (int x = -TILE_MARGIN; x < first; x++)
        row[x] = row[first];
    for (int x = end; x < TILE_WIDTH + TILE_MARGIN; x++)
        row[x] = row[end - 1];
}

// Returns whether the two sides differ.
static bool load_channel(const Tile *tile, const ChannelPair *pair, float *test, float *reference) {
    Box window = pair->reference->window;
    int first = max_int(-TILE_MARGIN, -tile->x),
        end = min_int(TILE_WIDTH + TILE_MARGIN, window.width - tile->x);
    bool differs = false;
    for (int y = -tile->reach; y < tile->height + tile->reach; y++) {
        float *ours = test + y * TILE_STRIDE, *theirs = reference + y * TILE_STRIDE;
        pair_read_row(pair, window.x + tile->x + first,
                      window.y + clamp_int(tile->y + y, 0, window.height - 1), end - first, ours + first,
                      theirs + first);
        differs = differs || memcmp(ours + first, theirs + first, (size_t)(end - first) * sizeof(float)) != 0;
        repeat_ends(ours, first, end);
        repeat_ends(theirs, first, end);
    }
    return differs;
}

// A single channel stands for all three.
static Tile tile_in(float *storage, int channel_count, int reach) {
    Tile tile = {.reach = reach};
    float *planes = storage + TILE_ORIGIN;
    for (int index = 0; index < 3; index++) {
        tile.test[index] = planes + index % channel_count * TILE_FLOATS;
        tile.reference[index] = tile.test[index] + 3 * TILE_FLOATS;
    }
    for (int index = 0; index < TILE_WORK_PLANES; index++)
        tile.work[index] = planes + (6 + index) * TILE_FLOATS;
    return tile;
}

double tiles_mean(Group group, int reach, TileMeasure *measure, const void *settings) {
    Box window = group_window(group);
    int across = divide_up(window.width, TILE_WIDTH), count = across * divide_up(window.height, TILE_HEIGHT);
    double *sums = NEW_ARRAY(double, count), total = 0;
#pragma omp parallel if (count > 1)
    {
        float *storage = memory_allocate(sizeof(float) * (6 + TILE_WORK_PLANES) * TILE_FLOATS);
        Tile tile = tile_in(storage, group.count, reach);
#pragma omp for schedule(dynamic)
        for (int index = 0; index < count; index++) {
            tile.x = index % across * TILE_WIDTH;
            tile.y = index / across * TILE_HEIGHT;
            tile.width = min_int(TILE_WIDTH, window.width - tile.x);
            tile.height = min_int(TILE_HEIGHT, window.height - tile.y);
            bool differs = false;
            for (int channel = 0; channel < group.count; channel++)
                differs |=
                    load_channel(&tile, &group.pairs[channel], tile.test[channel], tile.reference[channel]);
            sums[index] = differs ? measure(&tile, settings) : 0;
        }
        memory_free(storage);
    }
    for (int index = 0; index < count; index++)
        total += sums[index];
    memory_free(sums);
    return total / ((double)window.width * window.height);
}
