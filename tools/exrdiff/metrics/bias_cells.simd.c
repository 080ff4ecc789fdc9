#include "bias_cells.h"

#include <stddef.h>

#include "curves.h"

// Times the typical level. The first keeps sums finite, and the second their squares within a double's
// digits.
#define BRIGHTEST 1e30f
#define BRIGHTEST_SUMMED 1e4f

enum { CELL_PIXELS = CELL_SIDE * CELL_SIDE, FIELDS = sizeof(Cell) / sizeof(float) };
#define FIELD(name) (offsetof(Cell, name) / sizeof(float))

// One cell in each lane.
VECTOR_INLINE void load_columns(const float *row, vfloat columns[CELL_SIDE]) {
    vfloat a = vload(row), b = vload(row + LANES), c = vload(row + 2 * LANES), d = vload(row + 3 * LANES);
    columns[0] = veven(veven(a, b), veven(c, d));
    columns[1] = veven(vodd(a, b), vodd(c, d));
    columns[2] = vodd(veven(a, b), veven(c, d));
    columns[3] = vodd(vodd(a, b), vodd(c, d));
}

// An id has no magnitude, but which of two is the greater is as random as any other noise.
VECTOR_INLINE void prepare(const CellRows *rows, vfloat *test, vfloat *reference) {
    vdrop_non_finite(test, reference);
    vfloat ours = *test, theirs = *reference;
    *test = rows->are_labels ? vkeep(ours > theirs, vsplat(1))
                             : vclamp(ours * rows->scale, -BRIGHTEST, BRIGHTEST);
    *reference = rows->are_labels ? vkeep(ours < theirs, vsplat(1))
                                  : vclamp(theirs * rows->scale, -BRIGHTEST, BRIGHTEST);
}

VECTOR_INLINE void add_neighbours(const vfloat *test, const vfloat *reference, const vfloat *contrast,
                                  vfloat sums[FIELDS]) {
    UNROLLED_FOR (int axis = 0; axis < 2; axis++) {
        int step = axis ? CELL_SIDE : 1;
        for (int line = 0; line < CELL_SIDE; line++) {
            int first = line * CELL_SIDE / step;
            UNROLLED_FOR (int lag = 1; lag <= CELL_LAGS; lag++) {
                UNROLLED_FOR (int at = 0; at + lag < CELL_SIDE; at++) {
                    vfloat change = contrast[first + at * step] - contrast[first + (at + lag) * step];
                    sums[FIELD(variation) + lag - 1] += change * change * (1.f / (float)(CELL_SIDE - lag));
                }
            }
            for (int at = first; at < first + CELL_LAGS * step; at += step) {
                sums[FIELD(test_roughness)] += vabs(test[at] - test[at + step]);
                sums[FIELD(reference_roughness)] += vabs(reference[at] - reference[at + step]);
            }
        }
    }
}

void SIMD(cells_of_rows)(const CellRows *rows, Cell *cells) {
    for (int x = 0; x < rows->count; x += LANES) {
        vfloat test[CELL_PIXELS], reference[CELL_PIXELS], contrast[CELL_PIXELS], sums[FIELDS] = {0};
        for (int row = 0; row < CELL_SIDE; row++) {
            load_columns(rows->test[row] + x * CELL_SIDE, test + row * CELL_SIDE);
            load_columns(rows->reference[row] + x * CELL_SIDE, reference + row * CELL_SIDE);
        }
        for (int at = 0; at < CELL_PIXELS; at++) {
            prepare(rows, &test[at], &reference[at]);
            vfloat difference = test[at] - reference[at], both = vabs(test[at]) + vabs(reference[at]);
            contrast[at] = difference / (both + rows->dark);
            sums[FIELD(differing)] += vkeep(difference != 0, vsplat(1));
            sums[FIELD(brighter)] += vkeep(difference > 0, vsplat(1));
            sums[FIELD(contrast)] += contrast[at];
            sums[FIELD(contrast_squared)] += contrast[at] * contrast[at];
            vint differs = difference != 0;
            test[at] = vclamp(test[at], -BRIGHTEST_SUMMED, BRIGHTEST_SUMMED);
            reference[at] = vclamp(reference[at], -BRIGHTEST_SUMMED, BRIGHTEST_SUMMED);
            difference = test[at] - reference[at];
            sums[FIELD(difference)] += difference;
            sums[FIELD(difference_squared)] += difference * difference;
            sums[FIELD(differing_level)] += vkeep(differs, (vabs(test[at]) + vabs(reference[at])) / 2);
            sums[FIELD(test)] += vabs(test[at]);
            sums[FIELD(reference)] += vabs(reference[at]);
        }
        add_neighbours(test, reference, contrast, sums);
        for (int lane = 0; lane < min_int(LANES, rows->count - x); lane++) {
            float fields[FIELDS];
            for (int field = 0; field < FIELDS; field++)
                fields[field] = sums[field][lane];
            memcpy(&cells[x + lane], fields, sizeof fields);
        }
    }
}
