// What is open in a tile, from start to finish.
#include "tile.h"

// A curved surface in front of focus leaves gaps of up to this between its slices, which are sought farther.
#define WIDEST_SEAM 0.05f
enum { SEAM_REACH = 12 };

void SIMD(tile_start)(Tile *tile) {
    memset(tile->sums[tile->surfaces->value_count], 0, sizeof(SumPlane));
    if (tile->surfaces->deep)
        memset(tile->occluded, 0, sizeof tile->occluded);
    for (int y = 0; y < round_up(tile->box.height, TAP_ROWS); y++) {
        int width = y < tile->box.height ? tile->box.width : 0;
        for (int sector = 0; sector < SECTORS; sector++)
            for (int x = 0; x < TILE_WIDTH; x += LANES)
                vstore(&tile->open[y][sector][x], vkeep(vlanes_int() + x < width, vsplat(1)));
    }
    for (int column = 0; column < MOST_COLUMNS; column++)
        tile->open_rows[column] = column * LANES < tile->box.width ? row_range(0, tile->box.height) : 0;
}

void SIMD(tile_finish)(Tile *tile, ValueSet values) {
    SumPlane *weights = &tile->sums[tile->surfaces->value_count];
    for (values &= tile->summed; values;) {
        SumPlane *sums = &tile->sums[value_take(&values)];
        for (int y = 0; y < tile->box.height; y++)
            for (int x = 0; x < tile->box.width; x += LANES)
                vstore(&(*sums)[y][x], vload(&(*sums)[y][x]) / vmax(vload(&(*weights)[y][x]), vsplat(TINY)));
    }
}

VECTOR_INLINE vint find_enclosed(const Tile *tile, int x, int y) {
    const DefocusScene *scene = tile->surfaces->scene;
    ptrdiff_t stride = scene->radius.stride, at = (tile->box.y + y) * stride + tile->box.x + x;
    float most = ENCLOSED_RADIUS / tile->surfaces->extent;
    if (!vany(vload(scene->radius.pixels + at) <= most))
        return (vint){0};
    vfloat open = open_sum(tile, x, y);
    vint gap = (open > SLIGHT_GAP * SECTORS) & (open < SECTORS), seam = gap & (open < WIDEST_SEAM * SECTORS);
    if (!vany(gap))
        return gap;
    gap = enclosed_among(gap & ~seam, scene->radius.pixels + at, stride, most, ENCLOSED_REACH) |
          enclosed_among(seam, scene->radius.pixels + at, stride, most, SEAM_REACH);
    if (scene->coverage)
        gap = enclosed_among(gap, scene->coverage->other_radius.pixels + at, stride, most, SEAM_REACH);
    return gap;
}

void SIMD(tile_seal)(Tile *tile) {
    for (int x = 0; x < tile->box.width; x += LANES) {
        tile->sealed_rows[x / LANES] = 0;
        for (uint64_t rows = tile->open_rows[x / LANES]; rows; rows &= rows - 1) {
            int y = __builtin_ctzll(rows);
            vint gap = find_enclosed(tile, x, y);
            if (!vany(gap))
                continue;
            tile->sealed_rows[x / LANES] |= (uint64_t)1 << y;
            UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
                vfloat open = vload(&tile->open[y][sector][x]);
                vstore(&tile->sealed[y][sector][x], vkeep(gap, open));
                vstore(&tile->open[y][sector][x], vkeep(~gap, open));
            }
            note_if_closed(tile, x, y, open_sum(tile, x, y));
        }
    }
}

void SIMD(tile_unseal)(Tile *tile) {
    for (int x = 0; x < tile->box.width; x += LANES) {
        tile->open_rows[x / LANES] |= tile->sealed_rows[x / LANES];
        for (uint64_t rows = tile->sealed_rows[x / LANES]; rows; rows &= rows - 1)
            for (int sector = 0, y = __builtin_ctzll(rows); sector < SECTORS; sector++)
                add_to(&tile->open[y][sector][x], vload(&tile->sealed[y][sector][x]));
    }
}
