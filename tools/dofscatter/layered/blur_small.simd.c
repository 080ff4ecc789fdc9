// Blurs with a kernel of a few taps. Choosing among those would take longer than using them all, so here no
// loop has a length that varies. Hair near focus is in many such slices at once.
#include "tile.h"

#include "simd/load_once.h"

VECTOR_INLINE void blur_quadrants(const Kernel *kernel, int reach, const float *centre,
                                  vfloat sums[SECTORS][TAP_ROWS]) {
    UNROLLED_FOR (int quadrant = 0; quadrant < SECTORS; quadrant++)
        sums[quadrant][0] = sums[quadrant][1] = vsplat(0);
    UNROLLED_FOR (int x = -reach; x <= reach; x++) {
        vfloat column[2 * SMALL_REACH + TAP_ROWS];
        UNROLLED_FOR (int y = 0; y < 2 * reach + TAP_ROWS; y++)
            column[y] = vload_once(centre + (y - reach) * WINDOW_WIDTH + x);
        UNROLLED_FOR (int quadrant = 0; quadrant < SECTORS; quadrant++) {
            if (quadrant & 1 ? x > 0 : x < 0)
                continue;
            UNROLLED_FOR (int y = 0; y <= reach; y++)
                UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
                    sums[quadrant][row] += kernel->quadrants[quadrant][y][abs(x)] *
                                           column[reach + row + (quadrant & 2 ? -y : y)];
        }
    }
}

VECTOR_INLINE void add_plane(Tile *tile, int value, int x, int y, vfloat parts[SECTORS][TAP_ROWS],
                             vfloat blurred[SECTORS][TAP_ROWS]) {
    UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
        add_to(&tile->sums[value][y + row][x],
               (parts[0][row] * blurred[0][row] + parts[1][row] * blurred[1][row]) +
                   (parts[2][row] * blurred[2][row] + parts[3][row] * blurred[3][row]));
}

// Finds the visible parts, by quadrant.
VECTOR_INLINE void cover_block(Tile *tile, const TileSlice *slice, int reach,
                               const float to_fraction[SECTORS], int x, int y,
                               vfloat parts[SECTORS][TAP_ROWS]) {
    const Kernel *kernel = slice->weights.kernel;
    vfloat coverage[SECTORS][TAP_ROWS], unoccluded[SECTORS][TAP_ROWS] = {0}, open[TAP_ROWS] = {0};
    blur_quadrants(kernel, reach, &tile->window[0][WINDOW_TOP + y][WINDOW_LEFT + x], coverage);
    if (slice->samples != SAMPLES_HIDDEN)
        blur_quadrants(kernel, reach, &tile->beyond[WINDOW_TOP + y][WINDOW_LEFT + x], unoccluded);
    int turn = is_turned(kernel) ? 3 : 0;
    UNROLLED_FOR (int quadrant = 0; quadrant < SECTORS; quadrant++) {
        UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++) {
            int sector = quadrant ^ turn;
            vfloat fraction = coverage[quadrant][row] * to_fraction[sector];
            parts[quadrant][row] = visible_part(tile, slice->samples, sector, x, y + row, fraction,
                                                unoccluded[quadrant][row] * to_fraction[sector]);
            open[row] += cover(tile, sector, x, y + row, parts[quadrant][row] * fraction);
            if (slice->has_more_groups || slice->has_highlights)
                vstore(&tile->visible[y + row][sector][x], parts[quadrant][row]);
        }
    }
    UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
        note_if_closed(tile, x, y + row, open[row]);
    tile->visible_rows[x / LANES] |= (uint64_t)3 << y;
    add_plane(tile, tile->surfaces->value_count, x, y, parts, coverage);
}

VECTOR_INLINE void blur_blocks(Tile *tile, const TileSlice *slice, Group group, int reach) {
    const Kernel *kernel = slice->weights.kernel;
    int turn = is_turned(kernel) ? 3 : 0;
    float to_fraction[SECTORS];
    for (int sector = 0; sector < SECTORS; sector++)
        to_fraction[sector] =
            1 / (slice->weights.corners[0][0][TAP_ROWS * sector_entry(kernel, sector)] + TINY);
    for (const LitBlock *block = tile->blocks; block < tile->blocks + tile->block_count; block++) {
        int x = block->x, y = block->y;
        vfloat parts[SECTORS][TAP_ROWS], blurred[SECTORS][TAP_ROWS];
        if (group.with_coverage)
            cover_block(tile, slice, reach, to_fraction, x, y, parts);
        else
            UNROLLED_FOR (int index = 0; index < SECTORS * TAP_ROWS; index++)
                parts[index / TAP_ROWS][index % TAP_ROWS] =
                    vload(&tile->visible[y + index % TAP_ROWS][(index / TAP_ROWS) ^ turn][x]);
        for (int plane = group.with_coverage; plane < group.count; plane++) {
            blur_quadrants(kernel, reach, &tile->window[plane][WINDOW_TOP + y][WINDOW_LEFT + x], blurred);
            add_plane(tile, group.values[plane], x, y, parts, blurred);
        }
    }
}

void SIMD(tile_blur_small)(Tile *tile, const TileSlice *slice, const Group *group) {
    int reach = slice->weights.kernel->reach;
    if (reach == 0)
        blur_blocks(tile, slice, *group, 0);
    else if (reach == 1)
        blur_blocks(tile, slice, *group, 1);
    else if (reach == 2)
        blur_blocks(tile, slice, *group, 2);
    else
        blur_blocks(tile, slice, *group, SMALL_REACH);
}
