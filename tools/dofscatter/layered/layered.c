// The layered method: slices the frame by radius, blurs each slice, and adds them front to back.
// It descends from Kraus and Strengert, "Depth-of-Field Rendering by Pyramidal Image Processing" (2007).
#include "base/memory.h"
#include "base/threads.h"
#include "tile.h"

typedef struct {
    Surfaces surfaces;
    Tint tints[3];
    Kernels *kernels[3];
    int tint_count;
    Highlights highlights;
    StoredSlices *stored;
} Layers;

typedef struct {
    Tile tile;
    const Layers *layers;
    int tint;
    ReduceScratch scratch;
    HighlightList highlights;
} Painter;

static Box cells_of_tile(Box box, int level) {
    if (!level)
        return box;
    int left = box.x >> level, top = box.y >> level;
    return (Box){left, top, ((box.x + box.width - 1) >> level) + 2 - left,
                 ((box.y + box.height - 1) >> level) + 2 - top};
}

// The cells that are loaded for the current level.
static Box loaded_cells(const Tile *tile) {
    Box box = box_grow(tile->cells, tile->margin);
    box.height += tile->cells.height % TAP_ROWS;
    if (!tile->level)
        return (Box){tile->cells.x - WINDOW_LEFT, box.y, tile->cells.width + WINDOW_LEFT + tile->margin,
                     box.height};
    return box;
}

static Extent load_window(Painter *painter, int slice, Samples samples, Group group, WindowPlane *window) {
    const Layers *layers = painter->layers;
    const Tile *tile = &painter->tile;
    Box box = loaded_cells(tile);
    int left = tile->origin + box.x - tile->cells.x, top = WINDOW_TOP - tile->margin;
    Cells to = {.row_stride = WINDOW_WIDTH};
    for (int plane = 0; plane < group.count; plane++)
        to.planes[plane] = &window[plane][top][left];
    SlicePlanes planes = {slice, tile->level, samples, group};
    Extent extent = !tile->level ? SIMD(slice_extract)(&layers->surfaces, &planes, box, &to)
                    : tile->level < FIRST_STORED_LEVEL
                        ? SIMD(slice_reduce)(&layers->surfaces, &planes, box, &to, painter->scratch)
                        : SIMD(slice_fetch)(layers->stored, &planes, box, &to);
    return extent.rows ? (Extent){extent.rows << top, extent.left + left, extent.right + left} : (Extent){0};
}

static ValueSet values_in_window(const Painter *painter, int slice, Samples samples) {
    const Layers *layers = painter->layers;
    const Tile *tile = &painter->tile;
    return layers->tints[painter->tint].values &
           (tile->level < FIRST_STORED_LEVEL
                ? values_under(&layers->surfaces, slice, samples,
                               pixels_of_cells(loaded_cells(tile), tile->level))
                : stored_values_under(layers->stored, tile->level, slice, samples, loaded_cells(tile)));
}

static void add_highlights(Painter *painter, Samples samples) {
    Tile *tile = &painter->tile;
    const HighlightList *list = &painter->highlights;
    Box box = {list->box.x - tile->box.x, list->box.y - tile->box.y, list->box.width, list->box.height};
    if (tile->level && !enlarges_each_slice(tile))
        SIMD(tile_enlarge_visible)(tile, box);
    SIMD(tile_start_highlights)(tile, box);
    for (int index = 0; index < list->count; index++)
        SIMD(tile_add_highlight)
    (tile, list->items[index], painter->tint, painter->layers->tints[painter->tint].values, samples);
}

static void add_group(Tile *tile, const TileSlice *slice, const Group *group) {
    (slice->weights.kernel->is_small ? SIMD(tile_blur_small) : SIMD(tile_blur_group))(tile, slice, group);
    for (int plane = 0; tile->block_count && plane < group->count; plane++)
        *(tile->level ? &tile->coarse_summed : &tile->summed) |= value_bit(group->values[plane]);
}

static void add_slice(Painter *painter, int number, Samples samples, bool is_last) {
    const Layers *layers = painter->layers;
    Tile *tile = &painter->tile;
    ValueSet values = values_in_window(painter, number, samples);
    Group group = take_group(&layers->surfaces, &values, true);
    Extent extent = load_window(painter, number, samples, group, tile->window);
    if (!extent.rows)
        return;
    if (samples != SAMPLES_HIDDEN)
        highlights_find(&layers->highlights, number, tile->box, &painter->highlights);
    TileSlice slice = {kernels_find(layers->kernels[painter->tint], number, samples, tile->box), samples,
                       samples != SAMPLES_HIDDEN && painter->highlights.count, values, extent};
    tile->is_balanced &= slice.weights.kernel->is_balanced;
    SIMD(tile_find_blocks)(tile, &slice);
    add_group(tile, &slice, &group);
    if (samples == SAMPLES_VISIBLE && !is_last)
        SIMD(tile_pass_slice)(tile, extent);
    int planes = group.count;
    while (values && tile->block_count) {
        group = take_group(&layers->surfaces, &values, false);
        load_window(painter, number, samples, group, tile->window);
        add_group(tile, &slice, &group);
        planes = max_int(planes, group.count);
    }
    SIMD(clear_window)(tile->window, planes, extent);
    if (tile->level && enlarges_each_slice(tile))
        SIMD(tile_add_level)(tile, samples);
    if (slice.has_highlights && tile->block_count)
        add_highlights(painter, samples);
}

static SliceSet slices_in_frame(const Surfaces *surfaces, Samples samples) {
    return surfaces->slices[samples] | (samples == SAMPLES_VISIBLE ? surfaces->slices[SAMPLES_OCCLUDED] : 0);
}

// The slices of one level on one side of focus, or some of those at full resolution. Occluded samples go with
// the visible ones.
static void add_level(Painter *painter, int level, SliceSet range, Samples samples) {
    const Layers *layers = painter->layers;
    Tile *tile = &painter->tile;
    if (!(range & slices_in_frame(&layers->surfaces, samples)) || !tile_is_open(tile))
        return;
    tile->level = level;
    tile->samples = samples;
    tile->cells = cells_of_tile(tile->box, level);
    tile->margin = kernels_reach(layers->kernels[painter->tint], samples);
    tile->origin = WINDOW_LEFT + (level ? tile->margin : 0);
    SliceSet present[SAMPLE_KINDS];
    if (level < FIRST_STORED_LEVEL)
        slices_under(&layers->surfaces, pixels_of_cells(loaded_cells(tile), level), present);
    else
        stored_slices_under(layers->stored, level, slice_nearest(range) > 0, loaded_cells(tile), present);
    SliceSet occluded = samples == SAMPLES_VISIBLE ? present[SAMPLES_OCCLUDED] : 0,
             slices = (present[samples] | occluded) & range;
    if (!slices)
        return;
    tile->is_balanced = true;
    if (level)
        SIMD(tile_start_level)(tile);
    Extent beyond = {0};
    if (samples == SAMPLES_VISIBLE) {
        beyond =
            load_window(painter, slice_nearest(slices), SAMPLES_BEYOND, (Group){true, 1, 1}, &tile->beyond);
        SIMD(tile_scan_beyond)(tile, beyond);
    }
    while (slices && tile_is_open(tile)) {
        int slice = slice_take_nearest(&slices);
        if (occluded & slice_bit(slice))
            add_slice(painter, slice, SAMPLES_OCCLUDED, false);
        if (present[samples] & slice_bit(slice))
            add_slice(painter, slice, samples, !slices);
    }
    SIMD(clear_window)(&tile->beyond, 1, beyond);
    if (level)
        SIMD(tile_add_level)(tile, samples);
}

// Front to back. Slices beyond those that enclosed pixels hold cannot be seen in them.
static void add_samples(Painter *painter, Samples samples) {
    enum { LAST_ENCLOSED_SLICE = 5 }; // whose radius is ENCLOSED_RADIUS
    const Surfaces *surfaces = &painter->layers->surfaces;
    Tile *tile = &painter->tile;
    int last_full = last_full_slice(surfaces, samples);
    for (int level = LEVEL_COUNT - 1; level > 0; level--)
        add_level(painter, level, level_slices(level, false, last_full), samples);
    SliceSet around[SAMPLE_KINDS];
    slices_under(surfaces, tile->box, around);
    bool seals = slices_of_any_kind(around) & slice_range(LAST_ENCLOSED_SLICE + 1, LAST_SLICE) &&
                 around[SAMPLES_VISIBLE] & slice_range(-LAST_FULL_SLICE - 1, LAST_ENCLOSED_SLICE);
    add_level(painter, 0, slice_range(-last_full, seals ? LAST_ENCLOSED_SLICE : last_full), samples);
    if (seals) {
        SIMD(tile_seal)(tile);
        add_level(painter, 0, slice_range(LAST_ENCLOSED_SLICE + 1, last_full), samples);
    }
    for (int level = 1; level < LEVEL_COUNT; level++)
        add_level(painter, level, level_slices(level, true, last_full), samples);
    if (seals && samples == SAMPLES_VISIBLE)
        SIMD(tile_unseal)(tile);
}

static void paint_tile(Painter *painter, Box box) {
    const Layers *layers = painter->layers;
    const Surfaces *surfaces = &layers->surfaces;
    Tile *tile = &painter->tile;
    tile->box = box;
    tile->summed = 0;
    memset(tile->sums, 0, sizeof(SumPlane) * (size_t)surfaces->value_count);
    for (painter->tint = 0; painter->tint < layers->tint_count; painter->tint++) {
        SIMD(tile_start)(tile);
        add_samples(painter, SAMPLES_VISIBLE);
        if (tile_is_open(tile))
            add_samples(painter, SAMPLES_HIDDEN);
        SIMD(tile_finish)(tile, layers->tints[painter->tint].values);
    }
    RowSink sink = surfaces->scatter->sink;
    for (int y = 0; y < box.height; y++) {
        float *rows[MOST_VALUES];
        for (int value = 0; value < surfaces->value_count; value++)
            rows[value] = tile->sums[value][y];
        sink.write(sink.context, (Box){box.x, box.y + y, box.width, 1}, rows);
    }
}

static void paint_frame(const Layers *layers) {
    const Surfaces *surfaces = &layers->surfaces;
    Box frame = {0, 0, surfaces->width, surfaces->height};
    int across = divide_up(frame.width, TILE_WIDTH), count = across * divide_up(frame.height, TILE_HEIGHT);
#pragma omp parallel num_threads(min_int(count, threads_count()))
    {
        Painter *painter = NEW(Painter);
        painter->layers = layers;
        painter->scratch = reduce_scratch_new(COARSE_WIDTH + MOST_KERNEL_REACH, FIRST_STORED_LEVEL - 1);
        painter->tile.surfaces = surfaces;
        painter->tile.sums = NEW_ARRAY(SumPlane, surfaces->value_count + 1);
        painter->tile.coarse = NEW_ARRAY(CoarsePlane, surfaces->value_count + 1);
        // Neighbours share their surroundings.
#pragma omp for schedule(dynamic, clamp_int(count / (32 * threads_count()), 1, 4)) nowait
        for (int index = 0; index < count; index++)
            paint_tile(painter,
                       box_intersection(frame, (Box){index % across * TILE_WIDTH,
                                                     index / across * TILE_HEIGHT, TILE_WIDTH, TILE_HEIGHT}));
        reduce_scratch_free(&painter->scratch);
        memory_free(painter->tile.sums);
        memory_free(painter->tile.coarse);
        memory_free((void *)painter->highlights.items);
        memory_free(painter);
    }
}

void scatter_layered(const Scatter *scatter) {
    Layers layers = {surfaces_separate(scatter)};
    double start = seconds_now();
    layers.tint_count = scatter_tints(scatter, layers.tints);
    for (int tint = 0; tint < layers.tint_count; tint++)
        layers.kernels[tint] = kernels_new(&layers.surfaces, &layers.tints[tint],
                                           (Box){0, 0, TILE_WIDTH, TILE_HEIGHT}, WINDOW_WIDTH);
    layers.highlights = highlights_extract(&layers.surfaces, layers.tints, layers.tint_count);
    verbose("%d highlights", layers.highlights.count);
    layers.stored = slices_store(&layers.surfaces);
    step_done("slice", &start);
    paint_frame(&layers);
    step_done("add slices", &start);
    for (int tint = 0; tint < layers.tint_count; tint++)
        kernels_free(layers.kernels[tint]);
    slices_free(layers.stored);
    highlights_free(&layers.highlights);
    surfaces_free(&layers.surfaces);
}
