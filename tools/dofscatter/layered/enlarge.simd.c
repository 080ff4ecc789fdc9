// Brings a coarse level's sums to the tile's pixels.
#include "tile.h"

enum { TOGETHER = LANES == 16 ? 3 : 1 }; // planes whose cells fit the registers

// Where a vector of pixels lies among the cells of a row.
typedef struct {
    int first, last;
    vint cell;       // after the first
    vfloat fraction; // of the way to the next
} Columns;

VECTOR_INLINE Columns columns_at(const Tile *tile, int x) {
    int size = 1 << tile->level, left = tile->box.x + x;
    vint pixels = vlanes_int() + (left & (size - 1));
    return (Columns){(left >> tile->level) - tile->cells.x,
                     ((left + LANES - 1) >> tile->level) + 1 - tile->cells.x, pixels >> tile->level,
                     vfrom_int(pixels & (size - 1)) / (float)size};
}

VECTOR_INLINE vfloat enlarge(const float *cells, const Columns *columns) {
    cells += columns->first;
#if LANES == 4
    // Variable shuffles are slow here, and four pixels span at most three cells.
    vint second = columns->cell > 0;
    return vmix(vselect(second, vsplat(cells[1]), vsplat(cells[0])),
                vselect(second, vsplat(cells[2]), vsplat(cells[1])), columns->fraction);
#else
    vfloat some = vload(cells);
    return vmix(vpermute(some, columns->cell), vpermute(some, columns->cell + 1), columns->fraction);
#endif
}

// The tile's rows that lie between a row of cells and the next.
VECTOR_INLINE uint64_t rows_below(const Tile *tile, int row) {
    int top = ((tile->cells.y + row) << tile->level) - tile->box.y;
    return row_range(top, top + (1 << tile->level));
}

void SIMD(tile_start_level)(Tile *tile) {
    memset(tile->needed_cells, 0, sizeof tile->needed_cells);
    for (int x = 0; x < tile->box.width; x += LANES) {
        uint64_t open = tile->open_rows[x / LANES], needed = 0;
        for (int row = 0; open && row < tile->cells.height - 1; row++)
            needed |= (uint64_t)(open & rows_below(tile, row) ? 3 : 0) << row;
        Columns columns = columns_at(tile, x);
        tile->needed_cells[columns.first / LANES] |= needed;
        tile->needed_cells[columns.last / LANES] |= needed;
    }
}

// The open rows of a column of vectors that the level lights.
VECTOR_INLINE uint64_t lit_rows(const Tile *tile, int x, const Columns *columns) {
    uint64_t cells = tile->lit_cells[columns->first / LANES] | tile->lit_cells[columns->last / LANES],
             rows = 0;
    for (cells |= cells >> 1; cells; cells &= cells - 1)
        rows |= rows_below(tile, __builtin_ctzll(cells));
    return rows & tile->open_rows[x / LANES];
}

// One plane, as it is enlarged down a column of vectors.
typedef struct {
    int row; // of cells, above the pixels
    vfloat upper[SECTORS], lower[SECTORS];
} Descent;

// Returns the way from the upper cells to the lower.
VECTOR_INLINE vfloat descend(const Tile *tile, CoarsePlane plane, const Columns *columns, int y,
                             Descent *descent) {
    int row = ((tile->box.y + y) >> tile->level) - tile->cells.y, size = 1 << tile->level;
    if (row != descent->row) {
        UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
            descent->upper[sector] =
                row == descent->row + 1 ? descent->lower[sector] : enlarge(plane[row][sector], columns);
            descent->lower[sector] = enlarge(plane[row + 1][sector], columns);
        }
        descent->row = row;
    }
    return vsplat((float)((tile->box.y + y) & (size - 1)) * (1 / (float)size));
}

#define DESCENT_START ((Descent){.row = -2})

// Sets `visible` in those rows, and covers them.
VECTOR_INLINE void cover_column(Tile *tile, Samples samples, bool is_proportional, int x,
                                const Columns *columns, uint64_t rows) {
    Descent coverages = DESCENT_START, others = DESCENT_START;
    for (; rows; rows &= rows - 1) {
        int y = __builtin_ctzll(rows);
        vfloat down = descend(tile, tile->coverage, columns, y, &coverages), open = {0}, covered = {0};
        if (samples != SAMPLES_HIDDEN)
            descend(tile, tile->opacity, columns, y, &others);
        UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
            vfloat coverage = vmix(coverages.upper[sector], coverages.lower[sector], down),
                   other = vmix(others.upper[sector], others.lower[sector], down);
            vfloat part = is_proportional ? vmin(vload(&tile->open[y][sector][x]) * other / (coverage + TINY),
                                                 vsplat(MOST_STRETCH))
                                          : visible_part(tile, samples, sector, x, y, coverage, other);
            vstore(&tile->visible[y][sector][x], part);
            open += cover(tile, sector, x, y, part * coverage);
            covered += part * coverage;
        }
        if (tile->is_balanced)
            add_to(&tile->sums[tile->surfaces->value_count][y][x], covered * (1.0f / SECTORS));
        note_if_closed(tile, x, y, open);
    }
}

// For `count` values at once.
VECTOR_INLINE void add_column(Tile *tile, const int *values, int count, int x, uint64_t rows) {
    Columns columns = columns_at(tile, x);
    int level = tile->level, size = 1 << level, top = tile->box.y & (size - 1), enlarged = -2;
    vfloat upper[TOGETHER][SECTORS], lower[TOGETHER][SECTORS] = {0};
    while (rows) {
        int row = (top + __builtin_ctzll(rows)) >> level;
        UNROLLED_FOR (int index = 0; index < count; index++) {
            UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
                CoarsePlane *plane = &tile->coarse[values[index]];
                upper[index][sector] =
                    row == enlarged ? lower[index][sector] : enlarge((*plane)[row][sector], &columns);
                lower[index][sector] = enlarge((*plane)[row + 1][sector], &columns);
            }
        }
        enlarged = row + 1;
        uint64_t between = rows & rows_below(tile, row);
        for (rows ^= between; between; between &= between - 1) {
            int y = __builtin_ctzll(between);
            vfloat down = vsplat((float)((top + y) & (size - 1)) * (1 / (float)size));
            UNROLLED_FOR (int index = 0; index < count; index++) {
                vfloat above = {0}, below = {0};
                UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
                    vfloat part = vload(&tile->visible[y][sector][x]);
                    above += part * upper[index][sector];
                    below += part * lower[index][sector];
                }
                add_to(&tile->sums[values[index]][y][x], vmix(above, below, down));
            }
        }
    }
}

// Multiplies the lit cells by those of another plane, or without one clears them.
static void scale_cells(const Tile *tile, CoarsePlane plane, CoarsePlane factors) {
    for (int x = 0; x < tile->cells.width; x += LANES) {
        for (uint64_t rows = tile->lit_cells[x / LANES]; rows; rows &= rows - 1) {
            int y = __builtin_ctzll(rows);
            UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++)
                vstore(&plane[y][sector][x],
                       factors ? vload(&plane[y][sector][x]) * vload(&factors[y][sector][x]) : vsplat(0));
        }
    }
}

// The sums are in proportion to the opacity. Putting them in proportion to the coverage keeps a sliver of
// samples, which may hide all that is open, from counting like a full cell in the interpolation.
static void find_coverage_factors(const Tile *tile, CoarsePlane factors) {
    for (int x = 0; x < tile->cells.width; x += LANES) {
        for (uint64_t rows = tile->lit_cells[x / LANES]; rows; rows &= rows - 1) {
            int y = __builtin_ctzll(rows);
            UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
                vfloat opacity = vload(&tile->opacity[y][sector][x]);
                vstore(&factors[y][sector][x],
                       vkeep(opacity > 0, vload(&tile->coverage[y][sector][x]) / opacity));
            }
        }
    }
}

void SIMD(tile_add_level)(Tile *tile, Samples samples) {
    bool is_proportional = samples != SAMPLES_HIDDEN && !tile->surfaces->deep;
    memset(tile->visible_rows, 0, sizeof tile->visible_rows);
    if (!tile->coarse_summed)
        return;
    for (int x = 0; x < tile->box.width; x += LANES) {
        Columns columns = columns_at(tile, x);
        uint64_t rows = tile->visible_rows[x / LANES] = lit_rows(tile, x, &columns);
        if (is_proportional)
            cover_column(tile, SAMPLES_VISIBLE, true, x, &columns, rows);
        else if (samples == SAMPLES_HIDDEN)
            cover_column(tile, SAMPLES_HIDDEN, false, x, &columns, rows);
        else
            cover_column(tile, samples, false, x, &columns, rows);
    }
    if (is_proportional)
        find_coverage_factors(tile, tile->passing);
    tile->summed |= tile->coarse_summed;
    if (tile->is_balanced) { // the weight is then in proportion to the coverage, and has been added with it
        scale_cells(tile, tile->coarse[tile->surfaces->value_count], NULL);
        tile->coarse_summed &= ~value_bit(tile->surfaces->value_count);
    }
    while (tile->coarse_summed) {
        int values[TOGETHER], count = 0;
        while (count < TOGETHER && tile->coarse_summed)
            values[count++] = value_take(&tile->coarse_summed);
        for (int index = 0; is_proportional && index < count; index++)
            scale_cells(tile, tile->coarse[values[index]], tile->passing);
        for (int x = 0; x < tile->box.width; x += LANES) {
            if (count == TOGETHER)
                add_column(tile, values, TOGETHER, x, tile->visible_rows[x / LANES]);
            else
                for (int index = 0; index < count; index++)
                    add_column(tile, values + index, 1, x, tile->visible_rows[x / LANES]);
        }
        for (int index = 0; index < count; index++)
            scale_cells(tile, tile->coarse[values[index]], NULL);
    }
    scale_cells(tile, tile->coverage, NULL);
    scale_cells(tile, tile->opacity, NULL);
    memset(tile->lit_cells, 0, sizeof tile->lit_cells);
}

void SIMD(tile_enlarge_visible)(Tile *tile, Box box) {
    for (int x = box.x & -LANES; x < box.x + box.width; x += LANES) {
        Columns columns = columns_at(tile, x);
        Descent passing = DESCENT_START, unoccluded = DESCENT_START;
        tile->visible_rows[x / LANES] = tile->open_rows[x / LANES] & row_range(box.y, box.y + box.height);
        for (uint64_t rows = tile->visible_rows[x / LANES]; rows; rows &= rows - 1) {
            int y = __builtin_ctzll(rows);
            vfloat down = descend(tile, tile->passing, &columns, y, &passing);
            descend(tile, tile->unoccluded, &columns, y, &unoccluded);
            UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++)
                vstore(&tile->visible[y][sector][x],
                       vload(&tile->open[y][sector][x]) *
                           vmix(passing.upper[sector], passing.lower[sector], down) /
                           (vmix(unoccluded.upper[sector], unoccluded.lower[sector], down) + TINY));
        }
    }
}
