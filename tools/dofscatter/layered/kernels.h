// The slices' blur kernels, each cut into the four quarters of the lens.
//
// An occluder blocks one side of the lens before the other. Tracking coverage for each quarter apart lets two
// occluders on the same side overlap instead of adding up, and costs hardly any more taps than the whole
// kernel.
//
// A cat's eye changes over the frame. Its kernels are drawn at the nodes of a grid, and blended between them.
#pragma once

#include <stdatomic.h>

#include "slices.h"

enum {
    SECTORS = 4,     // bit 0 of the index is the lens's right half, bit 1 its lower half
    TAP_ROWS = 2,    // that are blurred together, since loads and not sums limit the speed
    SMALL_REACH = 3, // up to which a kernel at level 0 is also kept in the form of quadrants
    MOST_SOURCE_ROWS = 2 * MOST_KERNEL_REACH + TAP_ROWS,
    MOST_TAPS = SECTORS * (MOST_KERNEL_REACH + 1) * (MOST_KERNEL_REACH + TAP_ROWS),
    MOST_WEIGHTS = TAP_ROWS * (MOST_TAPS + SECTORS * (MOST_SOURCE_ROWS + 1)) + SIMD_MOST_LANES
};

// Taps are listed sector by sector, and in each by their source row, so that empty rows can be left out.
// Source row 0 lies `reach` above the first row that is lit.
typedef struct {
    int slice, level, reach;
    bool is_box, varies;
    bool is_balanced;              // each sector has a quarter of the weight
    uint32_t source_rows[SECTORS]; // a bit for each that has taps
    uint16_t row_starts[SECTORS][MOST_SOURCE_ROWS + 1];
    int tap_count, entry_count;
    int offsets[MOST_TAPS]; // from the cell being lit to the cell that lights it
    int8_t places[MOST_TAPS][2];
    // By the side that the light comes from, as for a sector behind focus, and by its distance down and
    // across.
    bool is_small;
    float quadrants[SECTORS][SMALL_REACH + 1][SMALL_REACH + 1];
    // For each node, once it is needed: TAP_ROWS weights for each tap, and then for each sum of taps.
    _Atomic(float *) *tables;
} Kernel;

// In front of focus, the lens's right half lights the left.
static inline bool is_turned(const Kernel *kernel) {
    return kernel->slice < 0 && !kernel->is_box;
}

// Where a table has the sum of a sector's taps in one source row.
static inline int row_entry(const Kernel *kernel, int sector, int row) {
    return kernel->tap_count + SECTORS + row * SECTORS + sector;
}

static inline int sector_entry(const Kernel *kernel, int sector) {
    return kernel->tap_count + sector;
}

// Those of one tint. Threads share it, and make what they find missing.
typedef struct {
    const Surfaces *surfaces;
    const Tint *tint;
    int row_stride;                            // of the cells that are blurred
    int node_width, node_height;               // in pixels
    int nodes_across, nodes_down;              // 1 if the aperture is the same everywhere
    _Atomic(Kernel *) kernels[2][SLICE_COUNT]; // of samples that are known, and of guesses
} Kernels;

// A kernel's weights within one square of the grid.
typedef struct {
    const Kernel *kernel;
    Box square;
    const float *corners[2][2]; // by row; only the first if the kernel does not vary
} Weights;

// No tile of a grid that starts at the frame's corner lies in two squares.
Kernels *kernels_new(const Surfaces *surfaces, const Tint *tint, Box tile, int row_stride);
void kernels_free(Kernels *kernels);
// How far the kernels of such samples reach at most, in cells.
int kernels_reach(const Kernels *kernels, Samples samples);
Weights kernels_find(Kernels *kernels, int slice, Samples samples, Box tile);
