// One slice of the frame, at its own resolution: the samples that lie at its radius.
#pragma once

#include "dofscatter/surfaces/surfaces.h"

enum {
    // Planes of a slice: four values, then these.
    COVERAGE = 4,
    UNOCCLUDED = 5, // the coverage of everything at this slice or beyond it
    SLICE_PLANES = 6,

    FIRST_STORED_LEVEL = 2, // finer ones would take more memory than the frame, and are made tile by tile
    BLOCK_WIDTH = 16,
    BLOCK_HEIGHT = 8,
    BLOCK_CELLS = BLOCK_WIDTH * BLOCK_HEIGHT
};

// Where cells go: `planes` is the first cell of the first plane.
typedef struct {
    float *planes;
    ptrdiff_t row_stride, plane_stride;
} Cells;

// A block of one level, on one side of focus. Absent slices are NULL.
typedef struct {
    float *slices[SAMPLE_KINDS][SLICES_PER_OCTAVE]; // five planes each
    float *beyond;                                  // one plane, for the nearest slice
} Block;

typedef struct {
    int width, height, blocks_across; // in cells, and blocks
    Block *sides[2];                  // near and far; NULL when the frame has no slice there
} StoredLevel;

typedef struct {
    StoredLevel levels[LEVEL_COUNT];
    void **storage;
    int storage_count;
} StoredSlices;

StoredSlices slices_store(const Surfaces *surfaces);
void slices_free(StoredSlices *stored);
// Copies a box of cells, repeating the frame's edges.
void slices_fetch(const StoredSlices *stored, int slice, Samples samples, Box box, Cells to);

// The pixels that a box of cells is filtered from.
static inline Box pixels_of_cells(Box cells, int level) {
    int size = 1 << level;
    return box_grow(
        (Box){cells.x * size, cells.y * size, (cells.width - 1) * size + 1, (cells.height - 1) * size + 1},
        size - 1);
}

// The floats of scratch space that slice_reduce needs.
static inline size_t reduce_scratch_size(int width, int level) {
    return 10 * (((size_t)(width + 1) << level) + 6 * (size_t)SIMD_MOST_LANES);
}

// Filters the slice down to a box of cells with a tent, into five planes, or one for SAMPLES_BEYOND. Rows are
// written in whole vectors. Returns whether any cell is covered.
SIMD_KERNEL(bool, slice_reduce,
            (const Surfaces *surfaces, int slice, Samples samples, Box box, Cells to, float *scratch));
// The same for a full-resolution slice, with UNOCCLUDED as its sixth plane. box.x must be a multiple of 16.
SIMD_KERNEL(bool, slice_extract, (const Surfaces *surfaces, int slice, Samples samples, Box box, Cells to));
