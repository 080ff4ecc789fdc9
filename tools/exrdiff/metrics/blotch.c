#include "blotch.h"

#include <string.h>

#include "base/memory.h"

#define BLUR_SIGMA 2
#define SHARE_BELOW 0.999
enum { BLUR_RADIUS = 4 * BLUR_SIGMA, HALF_BITS = 16, BINS = 1 << HALF_BITS };

// Floats that are not negative sort as their bits do. This counts them by their upper half or, among those
// whose upper half is `upper`, by their lower.
static void count_halves(const Plane *plane, int upper, size_t counts[BINS]) {
    memset(counts, 0, BINS * sizeof *counts);
    for (int y = 0; y < plane->height; y++) {
        for (int x = 0; x < plane->width; x++) {
            uint32_t bits;
            memcpy(&bits, plane_row(plane, y) + x, sizeof bits);
            if (upper < 0)
                counts[bits >> HALF_BITS]++;
            else if ((int)(bits >> HALF_BITS) == upper)
                counts[bits % BINS]++;
        }
    }
}

// Leaves the rank within that bin.
static int bin_of_rank(const size_t counts[BINS], size_t *rank) {
    int bin = 0;
    while (*rank >= counts[bin])
        *rank -= counts[bin++];
    return bin;
}

// Interpolates between the two nearest ranks.
static double quantile(const Plane *plane, double share) {
    size_t *uppers = NEW_ARRAY(size_t, 2 * BINS), *lowers = uppers + BINS;
    size_t last = (size_t)plane->width * (size_t)plane->height - 1, below = (size_t)(share * (double)last);
    float values[2];
    count_halves(plane, -1, uppers);
    for (int side = 0, counted = -1; side < 2; side++) {
        size_t rank = below + (side && last);
        int upper = bin_of_rank(uppers, &rank);
        if (upper != counted)
            count_halves(plane, counted = upper, lowers);
        uint32_t bits = (uint32_t)upper << HALF_BITS | (uint32_t)bin_of_rank(lowers, &rank);
        memcpy(&values[side], &bits, sizeof bits);
    }
    memory_free(uppers);
    return values[0] + (values[1] - values[0]) * (share * (double)last - (double)below);
}

double blotch_of(Group group) {
    Box window = group_window(group);
    BlotchSettings settings = {filter_gaussian(BLUR_SIGMA, BLUR_RADIUS), group,
                               plane_filled(window.width, window.height, 0, 0)};
    tiles_mean(group, BLUR_RADIUS, SIMD(blotch_tile), &settings);
    double blotch = 255 * quantile(&settings.errors, SHARE_BELOW);
    plane_free(&settings.errors);
    return blotch;
}
