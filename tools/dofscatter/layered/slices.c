// Keeps the coarse slices, block by block, and only where they have samples.
#include "slices.h"

#include "base/memory.h"

Group take_group(const Surfaces *surfaces, ValueSet *values, bool with_coverage) {
    Group group = {with_coverage, with_coverage, with_coverage, {surfaces->value_count}};
    // With the coverage go three colours, and their alpha unless a later group has room for it.
    int most = !with_coverage ? GROUP_PLANES : __builtin_popcountll(*values) > 4 ? 4 : 5;
    while (*values && group.count < most) {
        int value = group.values[group.count++] = value_take(values);
        if (surfaces->values[value].channel == ALPHA) {
            group.values[group.count - 1] = group.values[group.first_light];
            group.values[group.first_light++] = value;
        }
    }
    return group;
}

ReduceScratch reduce_scratch_new(int width, int level) {
    size_t most = 0;
    for (int own = 1; own <= level; own++) {
        size_t size =
            (size_t)(max_int(PATCH >> own, 1) + 1) * GROUP_PLANES * (size_t)reduce_row_size(width, own);
        most = size > most ? size : most;
    }
    return (ReduceScratch){NEW_ARRAY(float, most), NEW_ARRAY(float, reduce_row_size(width, level))};
}

void reduce_scratch_free(ReduceScratch *scratch) {
    memory_free(scratch->zeros);
    memory_free(scratch->row);
}

typedef struct {
    const StoredSlices *stored;
    Room room;
    ReduceScratch scratch;
} Builder;

static StoredSlice store_slice(Builder *builder, int level, int slice, Samples samples, Box box) {
    const Surfaces *surfaces = builder->stored->surfaces;
    StoredSlice stored = {.values = samples == SAMPLES_BEYOND ? 0
                                                              : values_under(surfaces, slice, samples,
                                                                             pixels_of_cells(box, level))};
    int row_size = (1 + __builtin_popcountll(stored.values)) * BLOCK_WIDTH;
    float *cells = room_peek(&builder->room, sizeof(float) * (size_t)row_size * BLOCK_HEIGHT);
    ValueSet left = stored.values;
    do {
        SlicePlanes planes = {slice, level, samples, take_group(surfaces, &left, !stored.rows)};
        Cells to = {.row_stride = row_size};
        for (int plane = 0; plane < planes.group.count; plane++)
            to.planes[plane] = cells + stored_place(&stored, &planes.group, plane);
        stored.rows = (unsigned)SIMD(slice_reduce)(surfaces, &planes, box, &to, builder->scratch).rows;
    } while (left && stored.rows);
    if (stored.rows)
        stored.cells =
            room_take(&builder->room, sizeof(float) * (size_t)(row_size * (32 - __builtin_clz(stored.rows))));
    return stored;
}

static SliceSet slices_at(const Surfaces *surfaces, const SliceSet present[SAMPLE_KINDS], Samples samples,
                          int level, bool far) {
    return present[samples] & level_slices(level, far, last_full_slice(surfaces, samples));
}

static void build_block(Builder *builder, int level, bool far, int index) {
    static const float ones[BLOCK_WIDTH * BLOCK_HEIGHT] = {[0 ... BLOCK_WIDTH * BLOCK_HEIGHT - 1] = 1};
    const Surfaces *surfaces = builder->stored->surfaces;
    const StoredLevel *grid = &builder->stored->levels[level];
    if (!grid->sides[far])
        return;
    Block *block = &grid->sides[far][index];
    *block = (Block){0};
    Box box = {index % grid->blocks_across * BLOCK_WIDTH, index / grid->blocks_across * BLOCK_HEIGHT,
               BLOCK_WIDTH, BLOCK_HEIGHT};
    box = box_intersection(box, (Box){0, 0, grid->width, grid->height});
    SliceSet present[SAMPLE_KINDS];
    slices_under(surfaces, pixels_of_cells(box, level), present);
    if (slices_at(surfaces, surfaces->slices, SAMPLES_VISIBLE, level, far) |
        slices_at(surfaces, surfaces->slices, SAMPLES_OCCLUDED, level, far)) {
        int nearest = slice_nearest(level_slices(level, far, LAST_FULL_SLICE));
        SliceSet nearer = present[SAMPLES_VISIBLE] & (slice_bit(nearest) - 1);
        if (!nearer)
            block->beyond = (StoredSlice){ones, 0, (1 << BLOCK_HEIGHT) - 1};
        else if (nearer != present[SAMPLES_VISIBLE])
            block->beyond = store_slice(builder, level, nearest, SAMPLES_BEYOND, box);
    }
    for (Samples samples = 0; samples < SAMPLE_KINDS; samples++) {
        for (SliceSet left = slices_at(surfaces, present, samples, level, far); left;) {
            int slice = slice_take_nearest(&left);
            StoredSlice *stored = (StoredSlice *)stored_slice(block, slice, samples);
            *stored = store_slice(builder, level, slice, samples, box);
            block->present[samples] |= stored->rows ? slice_bit(slice) : 0;
        }
    }
}

static int block_count(const StoredLevel *grid) {
    return grid->blocks_across * divide_up(grid->height, BLOCK_HEIGHT);
}

// One block of the second level and those of the first under it, so that their pixels are fetched once.
static void build_finest_blocks(Builder *builder, int index) {
    const StoredLevel *fine = &builder->stored->levels[FIRST_STORED_LEVEL];
    int column = index % fine[1].blocks_across * 2, row = index / fine[1].blocks_across * 2;
    for (int far = 0; far < 2; far++) {
        build_block(builder, FIRST_STORED_LEVEL + 1, far, index);
        for (int y = row; y < row + 2 && y * BLOCK_HEIGHT < fine->height; y++)
            for (int x = column; x < min_int(column + 2, fine->blocks_across); x++)
                build_block(builder, FIRST_STORED_LEVEL, far, y * fine->blocks_across + x);
    }
}

// Returns the coarsest level, or 0 if there is none to store.
static int lay_out_levels(StoredSlices *stored) {
    const Surfaces *surfaces = stored->surfaces;
    int coarsest = 0;
    for (int level = FIRST_STORED_LEVEL; level < LEVEL_COUNT; level++) {
        StoredLevel *grid = &stored->levels[level];
        grid->width = divide_up(surfaces->width - 1, 1 << level) + 1;
        grid->height = divide_up(surfaces->height - 1, 1 << level) + 1;
        grid->blocks_across = divide_up(grid->width, BLOCK_WIDTH);
        for (int far = 0; far < 2; far++) {
            SliceSet any = 0;
            for (Samples samples = 0; samples < SAMPLE_KINDS; samples++)
                any |= slices_at(surfaces, surfaces->slices, samples, level, far);
            grid->sides[far] = any ? memory_allocate(sizeof(Block) * (size_t)block_count(grid)) : NULL;
            coarsest = any ? level : coarsest;
        }
    }
    return coarsest;
}

StoredSlices *slices_store(const Surfaces *surfaces) {
    StoredSlices *stored = NEW(StoredSlices);
    stored->surfaces = surfaces;
    int coarsest = lay_out_levels(stored);
    if (!coarsest)
        return stored;
#pragma omp parallel
    {
        Builder builder = {stored, {surfaces->arena}, reduce_scratch_new(BLOCK_WIDTH, coarsest)};
        for (int level = coarsest; level > FIRST_STORED_LEVEL + 1; level--) { // the largest blocks first
#pragma omp for schedule(dynamic) nowait
            for (int index = 0; index < 2 * block_count(&stored->levels[level]); index++)
                build_block(&builder, level, index % 2, index / 2);
        }
#pragma omp for schedule(guided) nowait
        for (int index = 0; index < block_count(&stored->levels[FIRST_STORED_LEVEL + 1]); index++)
            build_finest_blocks(&builder, index);
        reduce_scratch_free(&builder.scratch);
    }
    return stored;
}

void slices_free(StoredSlices *stored) {
    for (int level = 0; level < LEVEL_COUNT; level++) {
        memory_free(stored->levels[level].sides[0]);
        memory_free(stored->levels[level].sides[1]);
    }
    memory_free(stored);
}

Box blocks_under(const StoredLevel *grid, Box cells) {
    int left = clamp_int(cells.x, 0, grid->width - 1) / BLOCK_WIDTH,
        top = clamp_int(cells.y, 0, grid->height - 1) / BLOCK_HEIGHT;
    int right = clamp_int(cells.x + cells.width - 1, 0, grid->width - 1) / BLOCK_WIDTH,
        bottom = clamp_int(cells.y + cells.height - 1, 0, grid->height - 1) / BLOCK_HEIGHT;
    return (Box){left, top, right - left + 1, bottom - top + 1};
}

void stored_slices_under(const StoredSlices *stored, int level, bool far, Box cells,
                         SliceSet slices[SAMPLE_KINDS]) {
    const StoredLevel *grid = &stored->levels[level];
    Box under = blocks_under(grid, cells);
    memset(slices, 0, SAMPLE_KINDS * sizeof *slices);
    for (int row = under.y; row < under.y + under.height; row++)
        for (int column = under.x; column < under.x + under.width; column++)
            for (int kind = 0; kind < SAMPLE_KINDS; kind++)
                slices[kind] |= grid->sides[far][row * grid->blocks_across + column].present[kind];
}

ValueSet stored_values_under(const StoredSlices *stored, int level, int slice, Samples samples, Box cells) {
    const StoredLevel *grid = &stored->levels[level];
    Box under = blocks_under(grid, cells);
    ValueSet values = 0;
    for (int row = under.y; row < under.y + under.height; row++)
        for (int column = under.x; column < under.x + under.width; column++)
            values |=
                stored_slice(&grid->sides[slice > 0][row * grid->blocks_across + column], slice, samples)
                    ->values;
    return values;
}
