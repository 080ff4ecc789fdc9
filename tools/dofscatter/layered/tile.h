// One tile of the result, and the buffers in which its slices are blurred and added, front to back.
#pragma once

#include "dofscatter/sectors.h"
#include "highlights.h"
#include "slices.h"

enum {
    TILE_WIDTH = 112, // with the extra cell that interpolation needs, each level fills its vectors
    TILE_HEIGHT = 64,
    WINDOW_LEFT = 16, // columns before the tile's first; KERNEL_REACH of them are used
    WINDOW_WIDTH = TILE_WIDTH + 2 * WINDOW_LEFT,
    WINDOW_HEIGHT = TILE_HEIGHT + 2 * KERNEL_REACH + 1,
    COARSE_WIDTH = TILE_WIDTH / 2 + 24,
    COARSE_HEIGHT = TILE_HEIGHT / 2 + TAP_ROWS,
    WEIGHT = 4 // the plane of `sums` after the four values
};

__extension__ typedef unsigned __int128 ColumnSet; // bit 0 is the tile's first column of cells

typedef struct {
    _Alignas(64) float window[SLICE_PLANES][WINDOW_HEIGHT][WINDOW_WIDTH]; // the slice, around those cells
    float coarse[COARSE_HEIGHT][SECTORS][SLICE_PLANES][COARSE_WIDTH];     // blurred, before it is enlarged
    float sums[TILE_HEIGHT][5][TILE_WIDTH];
    float open[TILE_HEIGHT][SECTORS][TILE_WIDTH]; // the part of each sector that nothing has covered yet
    float visible[TILE_HEIGHT][SECTORS]
                 [TILE_WIDTH]; // the part of the current slice that is seen, for highlights
    float sealed[TILE_HEIGHT][SECTORS][TILE_WIDTH];   // what was open in enclosed pixels
    float occluded[TILE_HEIGHT][SECTORS][TILE_WIDTH]; // the coverage of the occluded samples so far
    ColumnSet reached[TILE_HEIGHT + 1];               // the cells that the current slice may light

    Box box;   // in pixels
    Box cells; // that the current slice must be blurred in
} Tile;

// Blurs the window and adds it. Keeps `visible` when asked to.
SIMD_KERNEL(void, tile_add_slice,
            (Tile * tile, const SliceKernel *kernel, int level, Samples samples, bool keep_visible));
// Takes the slice in the window out of UNOCCLUDED, for the next slice of the same level.
SIMD_KERNEL(void, tile_pass_slice, (Tile * tile));
SIMD_KERNEL(void, tile_add_highlight, (Tile * tile, const Highlight *highlight, Samples samples));
SIMD_KERNEL(void, tile_start, (Tile * tile, bool is_deep));
// Closes the enclosed pixels to the slices that follow, and returns whether there were any. Unsealing undoes
// it.
SIMD_KERNEL(bool, tile_seal, (Tile * tile, const Surfaces *surfaces));
SIMD_KERNEL(void, tile_unseal, (Tile * tile));
SIMD_KERNEL(bool, tile_is_open, (const Tile *tile));
// Stores the tile or, given a `tent`, adds it under a weight that falls to 0 at that box's sides.
SIMD_KERNEL(void, tile_finish, (const Tile *tile, const Box *tent, const Plane result[4]));
