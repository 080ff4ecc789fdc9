// One slice of the frame, at its own resolution: the samples that lie at its radius.
#pragma once

#include "dofscatter/surfaces/surfaces.h"

enum {
    GROUP_PLANES = 6,       // as many as the registers can blur at once
    FIRST_STORED_LEVEL = 2, // finer ones would take more memory than the frame, and are made tile by tile
    BLOCK_WIDTH = 16,
    BLOCK_HEIGHT = 8
};

static inline bool are_guesses(const Surfaces *surfaces, Samples samples) {
    return samples == SAMPLES_HIDDEN && !surfaces->scatter->plate_count;
}

// A guess has no detail worth keeping, and so is blurred a level coarser.
static inline int last_full_slice(const Surfaces *surfaces, Samples samples) {
    return are_guesses(surfaces, samples) ? LAST_FULL_GUESS : LAST_FULL_SLICE;
}

// Planes of a slice that are made and blurred together.
typedef struct {
    bool with_coverage;       // as the first plane
    int count;                // with that
    int first_light;          // plane; alpha and mattes, of which highlights take nothing, come before it
    int values[GROUP_PLANES]; // the coverage's is the surfaces' value_count
} Group;

// Takes as many values from the set as a group has room for.
Group take_group(const Surfaces *surfaces, ValueSet *values, bool with_coverage);

// Where a box of cells goes.
typedef struct {
    float *planes[GROUP_PLANES];
    ptrdiff_t row_stride;
} Cells;

__extension__ typedef unsigned __int128 RowSet;

// The part of a box that was written to; the slice is 0 in the rest. It is the same for every group.
typedef struct {
    RowSet rows;
    int left, right;
} Extent;

static inline int row_take(RowSet *rows) {
    return slice_take_nearest(rows) + LAST_SLICE;
}

typedef struct {
    const float *cells; // for each row, the coverage and then each of `values` in order
    ValueSet values;
    unsigned rows; // a bit for each that is not 0
} StoredSlice;

// Where a row of cells has a plane of a group; negative if that is 0 all over, and is not kept.
static inline int stored_place(const StoredSlice *stored, const Group *group, int plane) {
    ValueSet bit = value_bit(group->values[plane]);
    if (!plane && group->with_coverage)
        return 0;
    return stored->values & bit ? (1 + __builtin_popcountll(stored->values & (bit - 1))) * BLOCK_WIDTH : -1;
}

// A block of one level, on one side of focus.
typedef struct {
    SliceSet present[SAMPLE_KINDS];
    StoredSlice slices[SAMPLE_KINDS][SLICES_PER_OCTAVE];
    StoredSlice beyond; // for the nearest slice
} Block;

typedef struct {
    int width, height, blocks_across; // in cells, and blocks
    Block *sides[2];                  // near and far; NULL when the frame has no slice there
} StoredLevel;

typedef struct {
    const Surfaces *surfaces;
    StoredLevel levels[LEVEL_COUNT];
} StoredSlices;

StoredSlices *slices_store(const Surfaces *surfaces);
void slices_free(StoredSlices *stored);
// The blocks under a box of cells, which may lie partly outside the frame.
Box blocks_under(const StoredLevel *grid, Box cells);
// Like slices_under and values_under, for a box of cells at a stored level.
void stored_slices_under(const StoredSlices *stored, int level, bool far, Box cells,
                         SliceSet slices[SAMPLE_KINDS]);
ValueSet stored_values_under(const StoredSlices *stored, int level, int slice, Samples samples, Box cells);

static inline const StoredSlice *stored_slice(const Block *block, int slice, Samples samples) {
    return samples == SAMPLES_BEYOND ? &block->beyond
                                     : &block->slices[samples][abs(slice) % SLICES_PER_OCTAVE];
}

// The pixels that a box of cells is filtered from.
static inline Box pixels_of_cells(Box cells, int level) {
    int size = 1 << level;
    return box_grow(
        (Box){cells.x * size, cells.y * size, (cells.width - 1) * size + 1, (cells.height - 1) * size + 1},
        size - 1);
}

// What one thread needs to filter slices down.
typedef struct {
    float *zeros; // and left so
    float *row;
} ReduceScratch;

// The floats in a row of either, for a box this many cells wide.
static inline int reduce_row_size(int width, int level) {
    return ((round_up(width, SIMD_MOST_LANES) + 1) << level & -SIMD_MOST_LANES) + 5 * SIMD_MOST_LANES;
}

ReduceScratch reduce_scratch_new(int width, int level);
void reduce_scratch_free(ReduceScratch *scratch);

// Which planes of which slice. SAMPLES_BEYOND has only a coverage.
typedef struct {
    int slice, level;
    Samples samples;
    Group group;
} SlicePlanes;

// These three write a box of cells in whole vectors, and repeat the frame's edges. The first is for level 0,
// where box.x must be a multiple of 16 and the planes evenly spaced.
SIMD_KERNEL(Extent, slice_extract,
            (const Surfaces *surfaces, const SlicePlanes *planes, Box box, const Cells *to));
// Filters the slice down with a tent.
SIMD_KERNEL(Extent, slice_reduce,
            (const Surfaces *surfaces, const SlicePlanes *planes, Box box, const Cells *to,
             ReduceScratch scratch));
// May write up to BLOCK_WIDTH cells outside the box on either side.
SIMD_KERNEL(Extent, slice_fetch,
            (const StoredSlices *stored, const SlicePlanes *planes, Box box, const Cells *to));
