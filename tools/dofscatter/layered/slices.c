// Keeps the coarse slices, block by block, and only where they have samples.
#include "slices.h"

#include <string.h>

#include "base/memory.h"

enum { STORAGE_FLOATS = 500000 }; // just under a huge page

typedef struct {
    const Surfaces *surfaces;
    StoredSlices *stored;
    float *scratch, *room;
    size_t room_left;
} Builder;

static float *store_block(Builder *builder, int slice, Samples samples, Box box) {
    size_t size = (size_t)(samples == SAMPLES_BEYOND ? 1 : 5) * BLOCK_CELLS;
    if (builder->room_left < size) {
        builder->room_left = (size_t)min_float(
            (float)builder->surfaces->width * (float)builder->surfaces->height + (float)size, STORAGE_FLOATS);
        builder->room = memory_allocate(builder->room_left * sizeof(float));
#pragma omp critical(slice_storage)
        APPEND(builder->stored->storage, builder->stored->storage_count, builder->room);
    }
    float *cells = builder->room;
    builder->scratch =
        memory_resize(builder->scratch, reduce_scratch_size(BLOCK_WIDTH, slice_level(slice)) * sizeof(float));
    if (!SIMD(slice_reduce)(builder->surfaces, slice, samples, box, (Cells){cells, BLOCK_WIDTH, BLOCK_CELLS},
                            builder->scratch))
        return NULL;
    builder->room += size;
    builder->room_left -= size;
    return cells;
}

static void build_block(Builder *builder, int level, bool far, int index) {
    static float ones[BLOCK_CELLS + BLOCK_WIDTH] = {[0 ... BLOCK_CELLS - 1] = 1};
    const StoredLevel *grid = &builder->stored->levels[level];
    Block *block = &grid->sides[far][index];
    Box box = {index % grid->blocks_across * BLOCK_WIDTH, index / grid->blocks_across * BLOCK_HEIGHT,
               BLOCK_WIDTH, BLOCK_HEIGHT};
    box = box_intersection(box, (Box){0, 0, grid->width, grid->height});
    int nearest = max_int(level_nearest_slice(level, far), -LAST_SLICE);
    SliceSet present[SAMPLE_KINDS];
    slices_under(builder->surfaces, pixels_of_cells(box, level), present);
    SliceSet nearer = present[SAMPLES_VISIBLE] & (slice_bit(nearest) - 1);
    block->beyond = !nearer                              ? ones
                    : nearer == present[SAMPLES_VISIBLE] ? NULL
                                                         : store_block(builder, nearest, SAMPLES_BEYOND, box);
    for (Samples samples = SAMPLES_VISIBLE; samples <= SAMPLES_HIDDEN; samples++) {
        for (SliceSet left = present[samples] & level_slices(level, far); left;) {
            int slice = slice_take_nearest(&left);
            block->slices[samples][slice - level_nearest_slice(level, far)] =
                store_block(builder, slice, samples, box);
        }
    }
}

static int block_count(const StoredLevel *grid) {
    return grid->blocks_across * divide_up(grid->height, BLOCK_HEIGHT);
}

StoredSlices slices_store(const Surfaces *surfaces) {
    StoredSlices stored = {0};
    SliceSet present[SAMPLE_KINDS];
    slices_under(surfaces, (Box){0, 0, surfaces->width, surfaces->height}, present);
    bool any = false;
    for (int level = FIRST_STORED_LEVEL; level < LEVEL_COUNT; level++) {
        StoredLevel *grid = &stored.levels[level];
        grid->width = divide_up(surfaces->width - 1, 1 << level) + 1;
        grid->height = divide_up(surfaces->height - 1, 1 << level) + 1;
        grid->blocks_across = divide_up(grid->width, BLOCK_WIDTH);
        for (int far = 0; far < 2; far++)
            if (slices_of_any_kind(present) & level_slices(level, far))
                any = (grid->sides[far] = NEW_ARRAY(Block, block_count(grid)));
    }
#pragma omp parallel if (any)
    {
        Builder builder = {surfaces, &stored};
        for (int group = 2 * LEVEL_COUNT - 1; group >= 2 * FIRST_STORED_LEVEL;
             group--) { // the largest blocks first
            int count =
                stored.levels[group / 2].sides[group % 2] ? block_count(&stored.levels[group / 2]) : 0;
#pragma omp for schedule(dynamic) nowait
            for (int index = 0; index < count; index++)
                build_block(&builder, group / 2, group % 2, index);
        }
        memory_free(builder.scratch);
    }
    return stored;
}

void slices_free(StoredSlices *stored) {
    for (int level = 0; level < LEVEL_COUNT; level++) {
        memory_free(stored->levels[level].sides[0]);
        memory_free(stored->levels[level].sides[1]);
    }
    for (int index = 0; index < stored->storage_count; index++)
        memory_free(stored->storage[index]);
    memory_free(stored->storage);
}

void slices_fetch(const StoredSlices *stored, int slice, Samples samples, Box box, Cells to) {
    static const float zeros[5 * BLOCK_CELLS + BLOCK_WIDTH];
    int level = slice_level(slice), step = slice - level_nearest_slice(level, slice > 0),
        planes = samples == SAMPLES_BEYOND ? 1 : 5;
    const StoredLevel *grid = &stored->levels[level];
    for (int y = 0; y < box.height; y++) {
        int row = clamp_int(box.y + y, 0, grid->height - 1);
        for (int x = 0, run; x < box.width; x += run) {
            int column = clamp_int(box.x + x, 0, grid->width - 1);
            const Block *block =
                &grid->sides[slice > 0][row / BLOCK_HEIGHT * grid->blocks_across + column / BLOCK_WIDTH];
            const float *from = samples == SAMPLES_BEYOND ? block->beyond : block->slices[samples][step];
            from = (from ? from : zeros) + row % BLOCK_HEIGHT * BLOCK_WIDTH + column % BLOCK_WIDTH;
            run = column == box.x + x ? min_int(BLOCK_WIDTH - column % BLOCK_WIDTH, grid->width - column) : 1;
            // A fixed length is a few moves; the next run overwrites the excess.
            for (int plane = 0; plane < planes; plane++)
                memcpy(to.planes + plane * to.plane_stride + y * to.row_stride + x,
                       from + plane * BLOCK_CELLS, BLOCK_WIDTH * sizeof(float));
        }
    }
}
