// Where a wheel meets the ground, each lies behind the other in a few pixels. Obeying such a circle would
// sink all of its patches to one depth, in any order. So the largest overlaps count first, and one that
// would close a circle does not.
#include "order.h"

#include <stdlib.h>

_Static_assert(MOST_PATCHES <= 64, "a set of patches is one word");

typedef struct {
    int pixels, back, front;
} Overlap;

static int compare_overlaps(const void *first, const void *second) {
    const Overlap *a = first, *b = second;
    if (a->pixels != b->pixels)
        return b->pixels - a->pixels;
    return a->back != b->back ? a->back - b->back : a->front - b->front;
}

// Returns their number. The largest comes first.
static int find_overlaps(const uint8_t *labels, int samples, Overlap *overlaps) {
    uint16_t pixels[MOST_PATCHES][MOST_PATCHES] = {0};
    int count = 0;
    for (int index = CELL_PIXELS; index < samples; index++) {
        int back = labels[index] - 1, front = labels[index - CELL_PIXELS] - 1;
        if (back >= 0 && front >= 0 && back != front && !pixels[back][front]++)
            overlaps[count++] = (Overlap){0, back, front};
    }
    for (int index = 0; index < count; index++)
        overlaps[index].pixels = pixels[overlaps[index].back][overlaps[index].front];
    qsort(overlaps, (size_t)count, sizeof(Overlap), compare_overlaps);
    return count;
}

void keep_backs_behind(Patch *patches, int count, const uint8_t *labels, int samples) {
    if (samples == CELL_PIXELS)
        return;
    Overlap overlaps[MOST_PATCHES * MOST_PATCHES];
    uint64_t ahead[MOST_PATCHES] = {0}; // for each patch, all that lie in front of it
    for (int index = 0, end = find_overlaps(labels, samples, overlaps); index < end; index++) {
        int back = overlaps[index].back, front = overlaps[index].front;
        if (ahead[front] >> back & 1)
            continue;
        for (int patch = 0; patch < count; patch++)
            if (patch == back || ahead[patch] >> back & 1)
                ahead[patch] |= ahead[front] | UINT64_C(1) << front;
    }
    // A patch has more ahead of it than any of those has, so they are settled before it.
    for (int rank = 1; rank < count; rank++) {
        for (int patch = 0; patch < count; patch++) {
            if (__builtin_popcountll(ahead[patch]) != rank)
                continue;
            for (uint64_t rest = ahead[patch]; rest; rest &= rest - 1)
                patches[patch].nearness =
                    min_float(patches[patch].nearness, patches[__builtin_ctzll(rest)].nearness * 0.9999f);
        }
    }
}
