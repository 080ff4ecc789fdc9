// One tile of the result, and the buffers in which its slices are blurred and added, front to back.
//
// Through one sector of the lens, a pixel still sees the part `open`. A slice's samples can lie only where
// the pinhole view has nothing nearer, which is the part `unoccluded` of that sector. Taking the open part to
// lie within it, open / unoccluded of the slice is seen. That is "over" for surfaces that have nothing to do
// with one another, and plain addition along one sloping surface, which therefore shows no seams.
//
// What is open beyond that are rays that pass behind something, which only a deep frame has samples for.
// Those lie within the rest of the sector, less what nearer ones have taken, and are seen in the same
// proportion.
//
// The rule is proportional to `open`. So the slices of a coarse level are added to one another in its own
// cells, as if all were open, and only their sum is enlarged.
#pragma once

#include "highlights.h"
#include "kernels.h"

enum {
    TILE_WIDTH = 112, // with the extra cell that interpolation needs, each level fills its vectors
    TILE_HEIGHT = 64,
    WINDOW_LEFT =
        16, // columns before the tile's first at level 0, and before the first that is loaded at others
    WINDOW_WIDTH = TILE_WIDTH + 2 * WINDOW_LEFT,
    WINDOW_TOP = MOST_KERNEL_REACH + 1,
    WINDOW_HEIGHT = TILE_HEIGHT + 2 * WINDOW_TOP + 1,
    COARSE_WIDTH = TILE_WIDTH / 2 + 24,
    COARSE_HEIGHT = TILE_HEIGHT / 2 + TAP_ROWS,
    MOST_COLUMNS = TILE_WIDTH / 4 + 1 // of vectors
};

typedef float WindowPlane[WINDOW_HEIGHT][WINDOW_WIDTH];
typedef float SumPlane[TILE_HEIGHT + 1][TILE_WIDTH]; // the spare row keeps planes out of the same cache sets
typedef float SectorPlane[TILE_HEIGHT][SECTORS][TILE_WIDTH];
typedef float CoarsePlane[COARSE_HEIGHT][SECTORS][COARSE_WIDTH];
typedef uint64_t TileRows[MOST_COLUMNS]; // for each column of vectors, a bit for each row

// TAP_ROWS vectors that the current slice lights, and the taps of each sector that matter there.
typedef struct {
    uint8_t x, y;
    uint16_t taps[SECTORS][2];
} LitBlock;

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): each thread has one
    // The slice, around the tile's cells, and 0 wherever it was not loaded. Likewise the coverage of all the
    // visible samples at that slice or beyond it.
    _Alignas(64) WindowPlane window[GROUP_PLANES];
    WindowPlane beyond;
    SectorPlane open;     // the part of each sector that nothing has covered yet
    SectorPlane visible;  // the part of the current slice that is seen
    SectorPlane sealed;   // what was open in enclosed pixels
    SectorPlane occluded; // the coverage of the occluded samples so far
    // Of the current coarse level, and 0 outside `lit_cells`: the part of what is open that it hides, and its
    // coverage. In a deep frame the first is what is unoccluded.
    CoarsePlane opacity, coverage;
    CoarsePlane passing, unoccluded; // at the current slice, for highlights
    float row_weights[2]
                     [MOST_WEIGHTS]; // of a kernel that varies: at its square's left, and the change across

    // For each value, and last for the weight that it is to be divided by.
    SumPlane *sums;
    CoarsePlane *coarse;
    ValueSet summed, coarse_summed; // the values that are not 0 there

    TileRows open_rows, visible_rows, clear_rows, sealed_rows; // clear rows are wholly visible
    TileRows needed_cells, lit_cells;
    RowSet beyond_some[MOST_COLUMNS], beyond_all[MOST_COLUMNS]; // window rows, around each column of vectors
    RowSet sources[MOST_COLUMNS];                               // likewise those that have the slice
    LitBlock blocks[MOST_COLUMNS * TILE_HEIGHT / TAP_ROWS];
    int block_count;

    const Surfaces *surfaces;
    Box box; // in pixels
    // Of the current level: the cells that its slices are blurred in, how far around them they are loaded,
    // and the window's column for the first.
    int level, margin, origin;
    Box cells;
    Samples samples;
    bool is_balanced; // all its kernels so far are
} Tile;

// The slice that is being added.
typedef struct {
    Weights weights;
    Samples samples;
    bool has_highlights, has_more_groups;
    Extent extent; // in the window
} TileSlice;

// Deep frames' slices are enlarged one by one, since the rule for occluded samples is not proportional.
static inline bool enlarges_each_slice(const Tile *tile) {
    return tile->surfaces->deep && tile->samples != SAMPLES_HIDDEN;
}

// Whether what is unoccluded must be known in every sector, and one cell beyond the slice's light.
static inline bool needs_surroundings(const Tile *tile, const TileSlice *slice) {
    return slice->has_highlights || (tile->level && enlarges_each_slice(tile));
}

// Opens all of the tile, for one tint.
SIMD_KERNEL(void, tile_start, (Tile * tile));
// Divides the values by their weight.
SIMD_KERNEL(void, tile_finish, (Tile * tile, ValueSet values));
// Closes the enclosed pixels to the slices that follow. Unsealing undoes it.
SIMD_KERNEL(void, tile_seal, (Tile * tile));
SIMD_KERNEL(void, tile_unseal, (Tile * tile));

// Takes note of what was loaded into `beyond`.
SIMD_KERNEL(void, tile_scan_beyond, (Tile * tile, Extent extent));
// Takes the slice in the window out of `beyond`.
SIMD_KERNEL(void, tile_pass_slice, (Tile * tile, Extent extent));
SIMD_KERNEL(void, clear_window, (WindowPlane * planes, int count, Extent extent));
// Lists the blocks that the slice in the window may light, and that are needed.
SIMD_KERNEL(void, tile_find_blocks, (Tile * tile, const TileSlice *slice));
// Blurs the window there, and adds it. The group with the coverage must come first: it decides what is
// visible, and drops the blocks that get nothing.
SIMD_KERNEL(void, tile_blur_group, (Tile * tile, const TileSlice *slice, const Group *group));
// The same for a small kernel.
SIMD_KERNEL(void, tile_blur_small, (Tile * tile, const TileSlice *slice, const Group *group));

// Finds the cells of a coarse level that open pixels need.
SIMD_KERNEL(void, tile_start_level, (Tile * tile));
// Enlarges and adds what the level has summed.
SIMD_KERNEL(void, tile_add_level, (Tile * tile, Samples samples));
// Enlarges the current slice's visibility, ahead of its level, in a box of the tile.
SIMD_KERNEL(void, tile_enlarge_visible, (Tile * tile, Box box));

// Readies `visible` for highlights in a box of the tile.
SIMD_KERNEL(void, tile_start_highlights, (Tile * tile, Box box));
SIMD_KERNEL(void, tile_add_highlight,
            (Tile * tile, const Highlight *highlight, int tint, ValueSet values, Samples samples));

static inline bool tile_is_open(const Tile *tile) {
    uint64_t rows = 0;
    for (int column = 0; column < MOST_COLUMNS; column++)
        rows |= tile->open_rows[column];
    return rows;
}

// The bits from `first` up to `end`, which are cut to a tile's rows.
static inline uint64_t row_range(int first, int end) {
    first = max_int(first, 0);
    end = min_int(end, TILE_HEIGHT);
    return first < end ? UINT64_MAX >> (64 - (end - first)) << first : 0;
}

#ifdef SIMD_TARGET

// Less than this of a sector counts as nothing, so that rounding lets no light through a sharp surface.
#define CLOSED 1e-5f
// A surface that turns toward a sector is stretched there, and may cover this much more than its samples do.
#define MOST_STRETCH 1.5f
#define TINY 1e-20f

// The part of a slice that a vector of pixels sees through one sector.
VECTOR_INLINE vfloat visible_part(Tile *tile, Samples samples, int sector, int x, int y, vfloat coverage,
                                  vfloat unoccluded) {
    vfloat open = vload(&tile->open[y][sector][x]);
    if (samples == SAMPLES_OCCLUDED) {
        vfloat nearer = vload(&tile->occluded[y][sector][x]);
        vstore(&tile->occluded[y][sector][x], nearer + coverage);
        return vclamp((open - unoccluded) / (vmax(1 - unoccluded - nearer, coverage) + TINY), 0, 1);
    }
    // Hidden samples are a guess, and only fill what the visible ones have left open.
    return vmin(open / ((samples == SAMPLES_HIDDEN ? coverage : vmax(unoccluded, coverage)) + TINY),
                vsplat(MOST_STRETCH));
}

// Returns what is left open.
VECTOR_INLINE vfloat cover(Tile *tile, int sector, int x, int y, vfloat part) {
    vfloat open = vload(&tile->open[y][sector][x]) - part;
    open = vkeep(open > CLOSED, open);
    vstore(&tile->open[y][sector][x], open);
    return open;
}

VECTOR_INLINE vfloat open_sum(const Tile *tile, int x, int y) {
    return (vload(&tile->open[y][0][x]) + vload(&tile->open[y][1][x])) +
           (vload(&tile->open[y][2][x]) + vload(&tile->open[y][3][x]));
}

VECTOR_INLINE void note_if_closed(Tile *tile, int x, int y, vfloat open) {
    tile->open_rows[x / LANES] &= ~((uint64_t)!vany(open > 0) << y);
}

VECTOR_INLINE void add_to(float *sum, vfloat value) {
    vstore(sum, vload(sum) + value);
}
#endif
