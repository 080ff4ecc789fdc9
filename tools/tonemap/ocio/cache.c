#include "cache.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

// A second difference is 8 times the error of interpolating a smooth curve, and 4 times that at a kink.
#define MOST_CENTER_ERROR (0.25f / 255)
#define MOST_BEND (1.5f / 255)

enum { BLOCK_CENTERS = BLOCK_CELLS * BLOCK_CELLS * BLOCK_CELLS };

static const int strides[3] = {1, BLOCK_SIDE, BLOCK_SIDE *BLOCK_SIDE};

OcioCache *ocio_cache_new(const OcioProcessor *view, bool exact) {
    OcioCache *cache = NEW(OcioCache);
    cache->view = view;
    pthread_mutex_init(&cache->lock, NULL);
    // A curve on each channel is as quick as the lattice.
    if (exact || !ocio->mixes_channels(view))
        return cache;
    cache->entries = memory_allocate(sizeof *cache->entries * BLOCK_ENTRIES * (CACHE_BLOCKS + 1));
    memset(cache->entries, 0, sizeof *cache->entries * BLOCK_ENTRIES);
    return cache;
}

void ocio_cache_free(OcioCache *cache) {
    pthread_mutex_destroy(&cache->lock);
    memory_free(cache->entries);
    memory_free(cache);
}

// Fills a cube of `side` colours each way: the block's corners, or with a shift of 0.5 its cells' centres.
static void place_colors(int block, int side, float shift, float (*colors)[4]) {
    enum { STEPS = 1 << CACHE_STEP_BITS };
    float values[3][BLOCK_SIDE];
    for (int axis = 0; axis < 3; axis++, block /= CACHE_SIDE) {
        for (int index = 0; index < side; index++) {
            int cell = block % CACHE_SIDE * BLOCK_CELLS + index;
            values[axis][index] =
                ldexpf(1 + ((float)(cell % STEPS) + shift) / STEPS, CACHE_LOWEST_STOP + cell / STEPS) -
                CACHE_OFFSET;
        }
    }
    for (int blue = 0; blue < side; blue++)
        for (int green = 0; green < side; green++)
            for (int red = 0; red < side; red++)
                memcpy(colors++, (float[]){values[0][red], values[1][green], values[2][blue], 1},
                       sizeof *colors);
}

static bool is_near_midpoint(const float *middle, const float *first, const float *last, float tolerance) {
    bool near = true;
    for (int channel = 0; channel < 3; channel++)
        near &= fabsf((first[channel] + last[channel]) / 2 - middle[channel]) <= tolerance;
    return near;
}

static bool is_straight_at(float (*corners)[4], int at) {
    for (int axis = 0; axis < 3; axis++) {
        int stride = strides[axis], place = at / stride % BLOCK_SIDE;
        if (place == 0 || place == BLOCK_CELLS)
            continue;
        if (!is_near_midpoint(corners[at], corners[at - stride], corners[at + stride], MOST_BEND / 2))
            return false;
    }
    return true;
}

static void mark_smooth_cells(float (*corners)[4], float (*centers)[4]) {
    bool straight[BLOCK_ENTRIES];
    for (int at = 0; at < BLOCK_ENTRIES; at++) {
        straight[at] = is_straight_at(corners, at);
        corners[at][3] = 0;
    }
    for (int cell = 0; cell < BLOCK_CENTERS; cell++) {
        int first = cell % BLOCK_CELLS + cell / BLOCK_CELLS % BLOCK_CELLS * strides[1] +
                    cell / (BLOCK_CELLS * BLOCK_CELLS) * strides[2];
        bool smooth =
            is_near_midpoint(centers[cell], corners[first],
                             corners[first + strides[0] + strides[1] + strides[2]], MOST_CENTER_ERROR);
        for (int corner = 0; corner < 8; corner++)
            smooth &=
                straight[first + (corner & 1) + (corner >> 1 & 1) * strides[1] + (corner >> 2) * strides[2]];
        corners[first][3] = smooth;
    }
}

int ocio_cache_make_block(OcioCache *cache, int block) {
    float colors[BLOCK_ENTRIES + BLOCK_CENTERS][4];
    place_colors(block, BLOCK_SIDE, 0, colors);
    place_colors(block, BLOCK_CELLS, 0.5f, colors + BLOCK_ENTRIES);
    ocio->apply(cache->view, colors[0], COUNT_OF(colors));
    mark_smooth_cells(colors, colors + BLOCK_ENTRIES);
    pthread_mutex_lock(&cache->lock);
    int start = cache->starts[block];
    if (!start) {
        start = ++cache->block_count * BLOCK_ENTRIES;
        memcpy(cache->entries + start, colors, sizeof *colors * BLOCK_ENTRIES);
        cache->starts[block] = start;
    }
    pthread_mutex_unlock(&cache->lock);
    return start;
}
