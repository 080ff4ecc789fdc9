#include "tally.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

// Sums are kept for each band of rows and added in order, so that they do not depend on the thread count.
enum { MOST_BANDS = 256, LEAST_BAND_PIXELS = 8192 };

void tally_add(Tally *total, const Tally *part) {
    total->largest = fmax(total->largest, part->largest);
    total->absolute += part->absolute;
    total->squared += part->squared;
    total->relative += part->relative;
    total->curved += part->curved;
    total->flicker += part->flicker;
    total->differing += part->differing;
    total->outliers += part->outliers;
    total->non_finite += part->non_finite;
    total->shared_nan += part->shared_nan;
}

static void tally_task_row(const TallyTask *task, const TallyRow *row, int x, int y, Tally *tally) {
    pair_read_row(task->pair, x, y, row->count, row->test, row->reference);
    SIMD(tally_row)(row, task->pair->kind, task->tolerance, tally);
    if (!task->previous)
        return;
    pair_read_row(task->previous, x, y, row->count, row->test, row->reference);
    tally->flicker += SIMD(flicker_row)(row, task->previous->kind);
}

static size_t tally_band(TallyTask *const *tasks, int count, const Plane *heat, int first, int end,
                         Tally *tallies) {
    Box window = tasks[0]->pair->reference->window;
    size_t padded = (size_t)round_up(window.width, SIMD_MOST_LANES), outliers = 0;
    float *rows = NEW_ARRAY(float, 4 * padded);
    TallyRow row = {rows, rows + padded, rows + 2 * padded, rows + 3 * padded, NULL, window.width};
    for (int y = first; y < end; y++) {
        row.heat = heat ? plane_row(heat, y) : NULL;
        for (int index = 0; index < count; index++)
            tally_task_row(tasks[index], &row, window.x, window.y + y, &tallies[index]);
        float marked = 0;
#pragma omp simd reduction(+ : marked)
        for (int x = 0; x < window.width; x++)
            marked += row.is_outlier[x];
        outliers += (size_t)marked;
        memset(row.is_outlier, 0, padded * sizeof(float));
    }
    memory_free(rows);
    return outliers;
}

size_t tally_channels(TallyTask *const *tasks, int count, const Plane *heat) {
    Box window = tasks[0]->pair->reference->window;
    int rows = max_int(divide_up(window.height, MOST_BANDS), divide_up(LEAST_BAND_PIXELS, window.width));
    int bands = divide_up(window.height, rows);
    Tally *tallies = NEW_ARRAY(Tally, bands * count);
    size_t outliers = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : outliers) if (bands > 1)
    for (int band = 0; band < bands; band++)
        outliers += tally_band(tasks, count, heat, band * rows, min_int((band + 1) * rows, window.height),
                               tallies + band * count);
    for (int band = 0; band < bands; band++)
        for (int index = 0; index < count; index++)
            tally_add(&tasks[index]->tally, &tallies[band * count + index]);
    memory_free(tallies);
    return outliers;
}
