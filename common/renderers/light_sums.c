// A search over subsets, on a reduced picture. Light is not negative, so a branch ends as soon as its layers
// exceed the colour, or those that are left cannot make it up.
#include "renderers/light_sums.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/convert.h"

enum { BLOCKS = 4096, MOST_BRANCHES = 4096 };
#define TOLERANCE 0.02f // of the colour: room for lossy codecs, and for a colour that was denoised

typedef struct {
    int length, count;   // values in a reduced picture, and layers still in play
    const float **parts; // their reduced pictures, brightest first
    float *remaining;    // for each layer, the sum of it and all later ones; then zeros
    float *missing;      // the colour less the chosen layers
    bool *chosen;
    float tolerance;
    int branches;
} Search;

// Sums of R, G and B over square blocks.
static void reduce(const Layer *layer, Box window, int side, float *sums) {
    int across = divide_up(window.width, side), down = divide_up(window.height, side);
#pragma omp parallel for if (side > 2)
    for (int strip = 0; strip < 3 * down; strip++) {
        float *row = NEW_ARRAY(float, 2 * window.width), *columns = row + window.width;
        for (int y = strip / 3 * side; y < min_int((strip / 3 + 1) * side, window.height); y++) {
            channel_read_row(layer->channels[strip % 3], window.x, window.y + y, window.width, 0, row);
#pragma omp simd
            for (int x = 0; x < window.width; x++)
                columns[x] += fabsf(row[x]) < 1e18f ? row[x] : 0;
        }
        for (int x = 0; x < window.width; x++)
            sums[strip * across + x / side] += columns[x];
        memory_free(row);
    }
}

// How far `values` lie above `bound`, in all. NULL stands for zeros.
static float excess(const float *values, const float *bound, int length) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int index = 0; index < length; index++)
        sum += max_float((values ? values[index] : 0) - (bound ? bound[index] : 0), 0);
    return sum;
}

static float misfit(const Search *search) {
    return excess(search->missing, NULL, search->length) + excess(NULL, search->missing, search->length);
}

static void set_chosen(Search *search, int layer, bool chosen) {
    search->chosen[layer] = chosen;
    for (int index = 0; index < search->length; index++)
        search->missing[index] += chosen ? -search->parts[layer][index] : search->parts[layer][index];
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are layers
static bool complete(Search *search, int next) {
    const float *remaining = search->remaining + (size_t)next * (size_t)search->length;
    if (search->branches++ > MOST_BRANCHES + search->count ||
        excess(NULL, search->missing, search->length) + excess(search->missing, remaining, search->length) >
            search->tolerance)
        return false;
    if (next == search->count)
        return true;
    set_chosen(search, next, true);
    if (complete(search, next + 1))
        return true;
    set_chosen(search, next, false);
    return complete(search, next + 1);
}

static bool find_sum(Search *search, const float *color) {
    size_t length = (size_t)search->length;
    memset(search->remaining + (size_t)search->count * length, 0, length * sizeof(float));
    for (size_t index = (size_t)search->count * length; index-- > 0;)
        search->remaining[index] =
            search->remaining[index + length] + search->parts[index / length][index % length];
    memcpy(search->missing, color, length * sizeof(float));
    memset(search->chosen, 0, (size_t)search->count * sizeof(bool));
    search->branches = 0;
    if (!complete(search, 0))
        return false;
    // A small matte fits within the tolerance too, but the sum is better without it.
    for (int layer = search->count - 1; layer >= 0; layer--) {
        if (!search->chosen[layer])
            continue;
        float with = misfit(search);
        set_chosen(search, layer, false);
        if (misfit(search) >= with)
            set_chosen(search, layer, true);
    }
    return true;
}

// The first picture is the colour. Highlights would otherwise decide alone.
static void even_out(float *pictures, int count, int length) {
    float mean = (excess(pictures, NULL, length) + excess(NULL, pictures, length)) / (float)length;
    for (int index = 0; index < length; index++) {
        float weight = 1 / (fabsf(pictures[index]) + mean + 1e-30f);
        for (size_t picture = 0; picture < (size_t)count; picture++)
            pictures[picture * (size_t)length + (size_t)index] *= weight;
    }
}

static void list_parts(Search *search, const float *pictures, int count) {
    float *levels = NEW_ARRAY(float, count);
    for (int layer = 1; layer <= count; layer++) {
        const float *part = pictures + (size_t)layer * (size_t)search->length;
        float level = excess(part, NULL, search->length);
        int place = search->count++;
        for (; place > 0 && levels[place - 1] < level; place--) {
            levels[place] = levels[place - 1];
            search->parts[place] = search->parts[place - 1];
        }
        levels[place] = level;
        search->parts[place] = part;
    }
    memory_free(levels);
}

void light_sums_find(const Layer *color, const Layer *layers, int count, int *sums) {
    Box window = color->part->data_window;
    int side = (int)ceil(sqrt((double)window.width * window.height / BLOCKS));
    int length = 3 * divide_up(window.width, side) * divide_up(window.height, side);
    float *pictures = NEW_ARRAY(float, (size_t)(count + 1) * (size_t)length);
    for (int layer = 0; layer <= count; layer++)
        reduce(layer ? &layers[layer - 1] : color, window, side, pictures + (size_t)layer * (size_t)length);
    even_out(pictures, count + 1, length);
    Search search = {length,
                     0,
                     NEW_ARRAY(const float *, count),
                     NEW_ARRAY(float, (size_t)(count + 1) * (size_t)length),
                     NEW_ARRAY(float, length),
                     NEW_ARRAY(bool, count),
                     TOLERANCE * excess(pictures, NULL, length)};
    list_parts(&search, pictures, count);
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int number = 1; number <= count && search.tolerance > 0 && find_sum(&search, pictures); number++) {
        int kept = 0;
        for (int layer = 0; layer < search.count; layer++)
            if (search.chosen[layer])
                sums[(search.parts[layer] - pictures) / length - 1] = number;
            else
                search.parts[kept++] = search.parts[layer];
        search.count = kept;
    }
    memory_free(pictures);
    memory_free((void *)search.parts);
    memory_free(search.remaining);
    memory_free(search.missing);
    memory_free(search.chosen);
}
