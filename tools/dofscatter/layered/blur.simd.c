// Blurs the slice in a tile's window, sector by sector. The first group of planes has the coverage, and finds
// where the slice lights the tile and how much of it is seen; the others follow it.
#include "tile.h"

#include "simd/load_once.h"

// The kernel's weights in one block.
typedef struct {
    const Kernel *kernel;
    bool varies;
    const float *table, *changes;
    vfloat across; // the square of the grid
} Brush;

VECTOR_INLINE vfloat weight_of(const Brush *brush, int entry, int row) {
    vfloat weight = vsplat(brush->table[TAP_ROWS * entry + row]);
    return brush->varies ? weight + brush->across * brush->changes[TAP_ROWS * entry + row] : weight;
}

static void blend_row_weights(Tile *tile, const Weights *weights, int y) {
    vfloat rows = vfrom_int((vlanes_int() & (TAP_ROWS - 1)) + tile->cells.y + y) * (float)(1 << tile->level);
    vfloat down = vclamp((rows - (float)weights->square.y) / (float)weights->square.height, 0, 1);
    for (int index = 0; index < TAP_ROWS * weights->kernel->entry_count; index += LANES) {
        vfloat left =
                   vmix(vload(weights->corners[0][0] + index), vload(weights->corners[1][0] + index), down),
               right =
                   vmix(vload(weights->corners[0][1] + index), vload(weights->corners[1][1] + index), down);
        vstore(tile->row_weights[0] + index, left);
        vstore(tile->row_weights[1] + index, right - left);
    }
}

// `blended` is the row that the tile's weights are for.
VECTOR_INLINE Brush brush_at(Tile *tile, const Weights *weights, bool varies, int x, int y, int *blended) {
    if (!varies)
        return (Brush){weights->kernel, false, weights->corners[0][0]};
    if (*blended != y)
        blend_row_weights(tile, weights, *blended = y);
    vfloat columns = (vlanes() + (float)(tile->cells.x + x)) * (float)(1 << tile->level);
    return (Brush){weights->kernel, true, tile->row_weights[0], tile->row_weights[1],
                   vclamp((columns - (float)weights->square.x) / (float)weights->square.width, 0, 1)};
}

VECTOR_INLINE void add_tap(const Brush *brush, const float *centre, int tap, int planes,
                           vfloat sums[TAP_ROWS][GROUP_PLANES]) {
    const float *from = centre + brush->kernel->offsets[tap];
    vfloat weights[TAP_ROWS];
    UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
        weights[row] = weight_of(brush, tap, row);
    UNROLLED_FOR (int plane = 0; plane < planes; plane++) {
        vfloat value = vload_once(from + plane * WINDOW_HEIGHT * WINDOW_WIDTH);
        UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
            sums[row][plane] += weights[row] * value;
    }
}

VECTOR_INLINE void blur_taps(const Brush *brush, const float *centre, const uint16_t taps[2], int planes,
                             vfloat sums[TAP_ROWS][GROUP_PLANES]) {
    UNROLLED_FOR (int plane = 0; plane < planes; plane++)
        sums[0][plane] = sums[1][plane] = vsplat(0);
    int tap = taps[0], end = taps[1];
    if (planes < 3) { // too few sums to keep the multipliers busy, so two taps go at once
        vfloat others[TAP_ROWS][GROUP_PLANES] = {0};
        for (; tap + 1 < end; tap += 2) {
            add_tap(brush, centre, tap, planes, sums);
            add_tap(brush, centre, tap + 1, planes, others);
        }
        UNROLLED_FOR (int plane = 0; plane < planes; plane++)
            UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
                sums[row][plane] += others[row][plane];
    }
    for (; tap < end; tap++)
        add_tap(brush, centre, tap, planes, sums);
}

// Those from the first of the source rows to the last.
VECTOR_INLINE void taps_of_rows(const Kernel *kernel, int sector, uint32_t rows, uint16_t taps[2]) {
    taps[0] = rows ? kernel->row_starts[sector][__builtin_ctz(rows)] : 0;
    taps[1] = rows ? kernel->row_starts[sector][32 - __builtin_clz(rows)] : 0;
}

// Only the rows in which it is neither 0 nor 1 need their taps.
VECTOR_INLINE void blur_beyond(const Tile *tile, const Brush *brush, int sector, int x, int y,
                               vfloat blurred[TAP_ROWS]) {
    const Kernel *kernel = brush->kernel;
    int top = WINDOW_TOP + y - kernel->reach;
    uint32_t rows = kernel->source_rows[sector],
             whole = (uint32_t)(tile->beyond_all[x / LANES] >> top) & rows,
             mixed = (uint32_t)(tile->beyond_some[x / LANES] >> top) & rows & ~whole;
    if (whole == rows) {
        UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
            blurred[row] = weight_of(brush, sector_entry(kernel, sector), row);
        return;
    }
    uint16_t taps[2];
    vfloat sums[TAP_ROWS][GROUP_PLANES];
    taps_of_rows(kernel, sector, mixed, taps);
    blur_taps(brush, &tile->beyond[WINDOW_TOP + y][tile->origin + x], taps, 1, sums);
    if (mixed)
        whole &= ~((2U << (31 - __builtin_clz(mixed))) - (mixed & -mixed));
    for (; whole; whole &= whole - 1)
        UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
            sums[row][0] += weight_of(brush, row_entry(kernel, sector, __builtin_ctz(whole)), row);
    UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
        blurred[row] = sums[row][0];
}

// The part of a coarse slice that its level's sum gets. All that lay in the level and beyond it was about
// `unoccluded` and the earlier slices' coverage, and no more than that can be stretched.
VECTOR_INLINE vfloat part_in_level(Tile *tile, const TileSlice *slice, int sector, int x, int y,
                                   vfloat coverage, vfloat unoccluded) {
    vfloat earlier = vload(&tile->coverage[y][sector][x]);
    vstore(&tile->coverage[y][sector][x], earlier + coverage);
    if (slice->samples == SAMPLES_HIDDEN)
        return vsplat(1);
    if (tile->surfaces->deep) {
        vstore(&tile->opacity[y][sector][x], unoccluded);
        return vsplat(1);
    }
    vfloat passing = 1 - vload(&tile->opacity[y][sector][x]);
    unoccluded = vmax(unoccluded, coverage) + TINY;
    if (slice->has_highlights) {
        vstore(&tile->passing[y][sector][x], passing);
        vstore(&tile->unoccluded[y][sector][x], unoccluded);
    }
    vfloat part = vmin(passing / unoccluded, MOST_STRETCH / (unoccluded + earlier));
    part = vkeep(coverage > 0, part);
    passing -= part * coverage;
    vstore(&tile->opacity[y][sector][x], 1 - vkeep(passing > CLOSED, passing));
    return part;
}

// How a group is blurred. Each combination has its own copy of the loops.
typedef struct {
    int planes; // at least the group's
    bool is_coarse, varies;
} Variant;

// Full-resolution sums are added up over the sectors, and coarse ones are kept apart.
VECTOR_INLINE void add_sector(Tile *tile, const Group *group, Variant variant, int sector, int x, int y,
                              vfloat part, const vfloat blurred[GROUP_PLANES]) {
    UNROLLED_FOR (int plane = 0; plane < variant.planes; plane++)
        if (plane < group->count)
            add_to(variant.is_coarse ? &tile->coarse[group->values[plane]][y][sector][x]
                                     : &tile->sums[group->values[plane]][y][x],
                   part * blurred[plane]);
}

// `sources` has a bit for each of the kernel's source rows that holds samples.
VECTOR_INLINE void lead_block(Tile *tile, const TileSlice *slice, const Group *group, Variant variant,
                              const Brush *brush, int x, int y, uint32_t sources) {
    const Kernel *kernel = brush->kernel;
    bool surroundings = needs_surroundings(tile, slice), any = false;
    LitBlock *block = &tile->blocks[tile->block_count];
    *block = (LitBlock){(uint8_t)x, (uint8_t)y};
    for (int sector = 0; sector < SECTORS; sector++) {
        uint32_t rows = sources & kernel->source_rows[sector];
        if (!surroundings &&
            (!rows || (!variant.is_coarse &&
                       !vany(vload(&tile->open[y][sector][x]) + vload(&tile->open[y + 1][sector][x]) > 0))))
            continue;
        uint16_t taps[2];
        vfloat blurred[TAP_ROWS][GROUP_PLANES], unoccluded[TAP_ROWS] = {0};
        taps_of_rows(kernel, sector, rows, taps);
        blur_taps(brush, &tile->window[0][WINDOW_TOP + y][tile->origin + x], taps, variant.planes, blurred);
        if (!surroundings && !vany(blurred[0][0] + blurred[1][0] > 0))
            continue;
        any = true;
        memcpy(block->taps[sector], taps, sizeof taps);
        if (slice->samples != SAMPLES_HIDDEN)
            blur_beyond(tile, brush, sector, x, y, unoccluded);
        vfloat totals[TAP_ROWS] = {weight_of(brush, sector_entry(kernel, sector), 0),
                                   weight_of(brush, sector_entry(kernel, sector), 1)};
        UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++) {
            vfloat to_fraction =
                variant.varies ? 1 / (totals[row] + TINY) : vsplat(1 / (totals[0][0] + TINY));
            vfloat coverage = blurred[row][0] * to_fraction, part;
            if (variant.is_coarse) {
                part =
                    part_in_level(tile, slice, sector, x, y + row, coverage, unoccluded[row] * to_fraction);
            } else {
                part = visible_part(tile, slice->samples, sector, x, y + row, coverage,
                                    unoccluded[row] * to_fraction);
                cover(tile, sector, x, y + row, part * coverage);
            }
            if (slice->has_more_groups || slice->has_highlights)
                vstore(&tile->visible[y + row][sector][x], part);
            add_sector(tile, group, variant, sector, x, y + row, part, blurred[row]);
        }
    }
    if (!any)
        return;
    tile->block_count++;
    (variant.is_coarse ? tile->lit_cells : tile->visible_rows)[x / LANES] |= (uint64_t)3 << y;
    for (int row = 0; !variant.is_coarse && row < TAP_ROWS; row++)
        note_if_closed(tile, x, y + row, open_sum(tile, x, y + row));
}

VECTOR_INLINE void lead(Tile *tile, const TileSlice *slice, const Group *group, Variant variant) {
    int reach = slice->weights.kernel->reach, blended = -1, count = tile->block_count;
    tile->block_count = 0;
    for (int index = 0; index < count; index++) {
        int x = tile->blocks[index].x, y = tile->blocks[index].y;
        Brush brush = brush_at(tile, &slice->weights, variant.varies, x, y, &blended);
        lead_block(tile, slice, group, variant, &brush, x, y,
                   (uint32_t)(tile->sources[x / LANES] >> (WINDOW_TOP + y - reach)));
    }
}

VECTOR_INLINE void follow(Tile *tile, const TileSlice *slice, const Group *group, Variant variant) {
    int blended = -1;
    for (const LitBlock *block = tile->blocks; block < tile->blocks + tile->block_count; block++) {
        int x = block->x, y = block->y;
        Brush brush = brush_at(tile, &slice->weights, variant.varies, x, y, &blended);
        vfloat blurred[TAP_ROWS][GROUP_PLANES];
        for (int sector = 0; sector < SECTORS; sector++) {
            if (block->taps[sector][0] == block->taps[sector][1])
                continue;
            blur_taps(&brush, &tile->window[0][WINDOW_TOP + y][tile->origin + x], block->taps[sector],
                      variant.planes, blurred);
            UNROLLED_FOR (int row = 0; row < TAP_ROWS; row++)
                add_sector(tile, group, variant, sector, x, y + row,
                           vload(&tile->visible[y + row][sector][x]), blurred[row]);
        }
    }
}

#define ADD_GROUP(name, steps, planes)                                                                       \
    static __attribute__((noinline)) void name(Tile *tile, const TileSlice *slice, Group group) {            \
        bool varies = slice->weights.kernel->varies;                                                         \
        if (tile->level && varies)                                                                           \
            steps(tile, slice, &group, (Variant){planes, true, true});                                       \
        else if (tile->level)                                                                                \
            steps(tile, slice, &group, (Variant){planes, true, false});                                      \
        else if (varies)                                                                                     \
            steps(tile, slice, &group, (Variant){planes, false, true});                                      \
        else                                                                                                 \
            steps(tile, slice, &group, (Variant){planes, false, false});                                     \
    }
ADD_GROUP(lead_two, lead, 2)
ADD_GROUP(lead_four, lead, 4)
ADD_GROUP(lead_five, lead, 5)
ADD_GROUP(follow_three, follow, 3)
ADD_GROUP(follow_six, follow, 6)

void SIMD(tile_blur_group)(Tile *tile, const TileSlice *slice, const Group *group) {
    if (!group->with_coverage) {
        (group->count <= 3 ? follow_three : follow_six)(tile, slice, *group);
        return;
    }
    if (slice->has_highlights && tile->level) {
        memset(tile->passing, 0, sizeof tile->passing[0] * (size_t)tile->cells.height);
        memset(tile->unoccluded, 0, sizeof tile->unoccluded[0] * (size_t)tile->cells.height);
    }
    (group->count <= 2 ? lead_two : group->count <= 4 ? lead_four : lead_five)(tile, slice, *group);
}
