// Finds where a tile's window has anything, so that the blur can leave the rest out.
#include "tile.h"

#include "simd/load_once.h"

// Of the values within `reach` of a vector.
VECTOR_INLINE void span_extremes(const float *centre, int reach, vfloat *least, vfloat *greatest) {
    *least = *greatest = vload(centre + reach);
    for (int x = -reach; x < reach; x += LANES) {
        *least = vmin(*least, vload(centre + x));
        *greatest = vmax(*greatest, vload(centre + x));
    }
}

// The columns of vectors, in cells, that lie within `reach` of the extent.
VECTOR_INLINE void columns_near(const Tile *tile, Extent extent, int reach, int *first, int *end) {
    *first = max_int(extent.left - reach - tile->origin, 0) / LANES * LANES;
    *end = min_int(extent.right + reach - tile->origin, tile->cells.width);
}

static void scan_beyond(Tile *tile, Extent extent) {
    int first, end;
    columns_near(tile, extent, tile->margin, &first, &end);
    for (int x = first; x < end; x += LANES) {
        RowSet some = tile->beyond_some[x / LANES] & ~extent.rows,
               all = tile->beyond_all[x / LANES] & ~extent.rows;
        for (RowSet rows = extent.rows; rows;) {
            RowSet bit = rows & -rows;
            vfloat least, greatest;
            span_extremes(&tile->beyond[row_take(&rows)][tile->origin + x], tile->margin, &least, &greatest);
            some |= vany(greatest > 0) ? bit : 0;
            all |= vall(least >= 1) ? bit : 0;
        }
        tile->beyond_some[x / LANES] = some;
        tile->beyond_all[x / LANES] = all;
    }
}

void SIMD(tile_scan_beyond)(Tile *tile, Extent extent) {
    memset(tile->beyond_some, 0, sizeof tile->beyond_some);
    memset(tile->beyond_all, 0, sizeof tile->beyond_all);
    if (extent.rows)
        scan_beyond(tile, extent);
}

void SIMD(tile_pass_slice)(Tile *tile, Extent extent) {
    for (RowSet rows = extent.rows; rows;) {
        int y = row_take(&rows);
        for (int x = extent.left & -LANES; x < extent.right; x += LANES)
            vstore(&tile->beyond[y][x],
                   vmax(vload(&tile->beyond[y][x]) - vload(&tile->window[0][y][x]), vsplat(0)));
    }
    scan_beyond(tile, extent);
}

void SIMD(clear_window)(WindowPlane *planes, int count, Extent extent) {
    vfloat zero = vload_once(&(vfloat){0}); // which keeps the short loop from becoming a call
    for (RowSet rows = extent.rows; rows;)
        for (int plane = 0, y = row_take(&rows); plane < count; plane++)
            for (int x = extent.left & -LANES; x < extent.right; x += LANES)
                vstore(&planes[plane][y][x], zero);
}

void SIMD(tile_find_blocks)(Tile *tile, const TileSlice *slice) {
    Extent extent = slice->extent;
    int reach = slice->weights.kernel->reach + needs_surroundings(tile, slice);
    int first, end;
    columns_near(tile, extent, reach, &first, &end);
    TileRows lit = {0};
    uint64_t all = 0;
    for (int x = first; x < end; x += LANES) {
        uint64_t needed = (tile->level ? tile->needed_cells : tile->open_rows)[x / LANES];
        RowSet found = 0;
        for (RowSet rows = needed ? extent.rows : 0; rows;) {
            RowSet bit = rows & -rows;
            vfloat least, greatest;
            span_extremes(&tile->window[0][row_take(&rows)][tile->origin + x], reach, &least, &greatest);
            found |= vany(greatest > 0) ? bit : 0;
        }
        tile->sources[x / LANES] = found;
        for (int spread = 0; spread < 2 * reach;) {
            int step = min_int(spread + 1, 2 * reach - spread);
            found |= found >> step;
            spread += step;
        }
        needed &= (uint64_t)(found >> (WINDOW_TOP - reach));
        all |= lit[x / LANES] = (needed | needed >> 1) & 0x5555555555555555U; // the first of each pair
    }
    tile->block_count = 0;
    for (; all; all &= all - 1) {
        for (int x = first, y = __builtin_ctzll(all); x < end; x += LANES) {
            tile->blocks[tile->block_count] = (LitBlock){(uint8_t)x, (uint8_t)y};
            tile->block_count += (int)(lit[x / LANES] >> y & 1);
        }
    }
    memset(tile->visible_rows, 0, sizeof tile->visible_rows);
}
