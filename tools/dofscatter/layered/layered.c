// The layered method: slices the frame by radius, blurs each slice, and adds them front to back.
// It descends from Kraus and Strengert, "Depth-of-Field Rendering by Pyramidal Image Processing" (2007).
#include "base/memory.h"
#include "base/threads.h"
#include "dofscatter/methods.h"
#include "tile.h"

// Where three surfaces meet, neighbours guess at different ones, and would show as specks if left sharp.
enum { LAST_SHARP_SLICE = 2, GUESS_SLICE = 3 };

typedef struct {
    Surfaces surfaces;
    Highlights highlights;
    StoredSlices stored;
    SliceKernel *kernels[SLICE_COUNT]; // all NULL when the aperture changes over the frame
    SliceKernel guess_kernel;
} Layers;

typedef struct {
    Tile tile;
    const Layers *layers;
    Pupil pupil;
    SliceKernel kernel;
    float *scratch;
} Painter;

static Cells window_cells(Tile *tile, int plane, int left) {
    return (Cells){&tile->window[plane][0][WINDOW_LEFT - left], WINDOW_WIDTH,
                   (ptrdiff_t)WINDOW_HEIGHT * WINDOW_WIDTH};
}

static Box cells_of_tile(Box box, int level) {
    if (!level)
        return box;
    int left = box.x >> level, top = box.y >> level;
    return (Box){left, top, ((box.x + box.width - 1) >> level) + 2 - left,
                 ((box.y + box.height - 1) >> level) + 2 - top};
}

// Returns false when the slice turns out to have nothing there.
static bool load_window(Painter *painter, int slice, Samples samples) {
    const Layers *layers = painter->layers;
    Tile *tile = &painter->tile;
    Box box = box_grow(tile->cells, KERNEL_REACH);
    int level = slice_level(slice);
    if (!level) {
        box = (Box){tile->cells.x - WINDOW_LEFT, box.y, tile->cells.width + WINDOW_LEFT + KERNEL_REACH,
                    box.height};
        return SIMD(slice_extract)(&layers->surfaces, slice, samples, box,
                                   window_cells(tile, 0, WINDOW_LEFT));
    }
    Cells cells = window_cells(tile, samples == SAMPLES_BEYOND ? UNOCCLUDED : 0, KERNEL_REACH);
    if (level < FIRST_STORED_LEVEL)
        return SIMD(slice_reduce)(&layers->surfaces, slice, samples, box, cells, painter->scratch);
    slices_fetch(&layers->stored, slice, samples, box, cells);
    return true;
}

static bool lights_tile(const Highlight *highlight, Box box) {
    return !box_is_empty(box_intersection(sprite_box(&highlight->sprite, highlight->x, highlight->y), box));
}

// The first of a slice's highlights that lights the tile, from `index` on; `end` when there is none.
static int next_highlight(const Highlights *highlights, int slice, Box box, int index, int end) {
    int margin = (int)slice_reach(slice) + 2;
    for (int last = end; index < last && highlights->items[index].y < box.y - margin;) {
        int middle = (index + last) / 2;
        if (highlights->items[middle].y < box.y - margin)
            index = middle + 1;
        else
            last = middle;
    }
    for (; index < end && highlights->items[index].y < box.y + box.height + margin; index++)
        if (lights_tile(&highlights->items[index], box))
            return index;
    return end;
}

static void add_slice(Painter *painter, int slice, Samples samples) {
    const Highlights *highlights = &painter->layers->highlights;
    Tile *tile = &painter->tile;
    bool is_guess = samples == SAMPLES_HIDDEN && !painter->layers->surfaces.settings->plate_count;
    const SliceKernel *kernel = is_guess && abs(slice) <= LAST_SHARP_SLICE
                                    ? &painter->layers->guess_kernel
                                    : painter->layers->kernels[slice + LAST_SLICE];
    if (!kernel) {
        slice_kernel_make(&painter->pupil, slice, WINDOW_WIDTH, &painter->kernel);
        kernel = &painter->kernel;
    }
    int end = samples != SAMPLES_HIDDEN ? highlights->first[slice + LAST_SLICE + 1] : 0;
    int index = next_highlight(highlights, slice, tile->box, highlights->first[slice + LAST_SLICE], end);
    SIMD(tile_add_slice)(tile, kernel, slice_level(slice), samples, index < end);
    for (; index < end; index = next_highlight(highlights, slice, tile->box, index + 1, end))
        SIMD(tile_add_highlight)(tile, &highlights->items[index], samples);
}

// The slices of one level on one side of focus, or some of those at full resolution. Occluded samples go with
// the visible ones.
static void add_group(Painter *painter, SliceSet group, Samples samples) {
    if (!group)
        return;
    Tile *tile = &painter->tile;
    SliceSet present[SAMPLE_KINDS], rest = group;
    int nearest = slice_take_nearest(&rest), level = slice_level(nearest);
    tile->cells = cells_of_tile(tile->box, level);
    slices_under(&painter->layers->surfaces, pixels_of_cells(box_grow(tile->cells, KERNEL_REACH), level),
                 present);
    SliceSet occluded = samples == SAMPLES_VISIBLE ? present[SAMPLES_OCCLUDED] : 0,
             slices = (present[samples] | occluded) & group;
    if (!slices || !SIMD(tile_is_open)(tile))
        return;
    bool tracks_unoccluded = level && samples == SAMPLES_VISIBLE;
    if (tracks_unoccluded)
        load_window(painter, nearest, SAMPLES_BEYOND);
    while (slices) {
        int slice = slice_take_nearest(&slices);
        if (occluded & slice_bit(slice) && load_window(painter, slice, SAMPLES_OCCLUDED))
            add_slice(painter, slice, SAMPLES_OCCLUDED);
        if (!(present[samples] & slice_bit(slice)) || !load_window(painter, slice, samples))
            continue;
        add_slice(painter, slice, samples);
        if (tracks_unoccluded && slices)
            SIMD(tile_pass_slice)(tile);
    }
}

static bool aperture_varies(const Layers *layers) {
    return layers->surfaces.scene->aperture->cats_eye > 0;
}

// Front to back. Slices beyond those that enclosed pixels hold cannot be seen in them.
static void add_samples(Painter *painter, Samples samples, SliceSet present) {
    enum { LAST_ENCLOSED_SLICE = 5 }; // whose radius is ENCLOSED_RADIUS
    const Surfaces *surfaces = &painter->layers->surfaces;
    for (int level = LEVEL_COUNT - 1; level > 0; level--)
        add_group(painter, present & level_slices(level, false), samples);
    add_group(painter, present & slice_range(-LAST_FULL_SLICE, LAST_ENCLOSED_SLICE), samples);
    SliceSet around[SAMPLE_KINDS];
    slices_under(surfaces, painter->tile.box, around);
    bool sealed = slices_of_any_kind(around) & slice_range(LAST_ENCLOSED_SLICE + 1, LAST_SLICE) &&
                  around[SAMPLES_VISIBLE] & slice_range(-LAST_FULL_SLICE - 1, LAST_ENCLOSED_SLICE) &&
                  SIMD(tile_seal)(&painter->tile, surfaces);
    add_group(painter, present & slice_range(LAST_ENCLOSED_SLICE + 1, LAST_FULL_SLICE), samples);
    for (int level = 1; level < LEVEL_COUNT; level++)
        add_group(painter, present & level_slices(level, true), samples);
    if (sealed && samples == SAMPLES_VISIBLE)
        SIMD(tile_unseal)(&painter->tile);
}

static void paint_tile(Painter *painter, Box box, const SliceSet present[SAMPLE_KINDS],
                       const Plane result[4]) {
    const Surfaces *surfaces = &painter->layers->surfaces;
    painter->tile.box = box_intersection(box, (Box){0, 0, surfaces->width, surfaces->height});
    if (aperture_varies(painter->layers))
        painter->pupil = pupil_for_box(surfaces->scene->aperture, surfaces->scene->display, box);
    SIMD(tile_start)(&painter->tile, surfaces->deep);
    add_samples(painter, SAMPLES_VISIBLE, present[SAMPLES_VISIBLE] | present[SAMPLES_OCCLUDED]);
    add_samples(painter, SAMPLES_HIDDEN, present[SAMPLES_HIDDEN]);
    SIMD(tile_finish)(&painter->tile, aperture_varies(painter->layers) ? &box : NULL, result);
}

static void make_kernels(Layers *layers, SliceSet slices) {
    const DefocusScene *scene = layers->surfaces.scene;
    Pupil pupil = pupil_for_box(scene->aperture, scene->display, scene->display);
    while (slices) {
        int slice = slice_take_nearest(&slices);
        SliceKernel *kernel = layers->kernels[slice + LAST_SLICE] = memory_allocate(sizeof(SliceKernel));
        slice_kernel_make(&pupil, slice, WINDOW_WIDTH, kernel);
    }
}

// Covers the frame with copies of the first tile.
static void paint_grid(const Layers *layers, Box first, const SliceSet present[SAMPLE_KINDS],
                       const Plane result[4]) {
    int across = divide_up(layers->surfaces.width - first.x, first.width);
    int count = across * divide_up(layers->surfaces.height - first.y, first.height);
#pragma omp parallel num_threads(min_int(count, threads_count()))
    {
        Painter *painter = NEW(Painter);
        painter->layers = layers;
        painter->scratch =
            memory_allocate(reduce_scratch_size(WINDOW_WIDTH, FIRST_STORED_LEVEL - 1) * sizeof(float));
#pragma omp for schedule(dynamic)
        for (int index = 0; index < count; index++) {
            Box box = {first.x + index % across * first.width, first.y + index / across * first.height,
                       first.width, first.height};
            paint_tile(painter, box, present, result);
        }
        memory_free(painter->scratch);
        memory_free(painter);
    }
}

static void paint_frame(Layers *layers, Plane result[4]) {
    int width = layers->surfaces.width, height = layers->surfaces.height;
    SliceSet present[SAMPLE_KINDS];
    slices_under(&layers->surfaces, (Box){0, 0, width, height}, present);
    const Aperture ring = {.squeeze = 1, .rim = 1}; // at this size, about a box of three pixels
    Pupil pupil = pupil_for_box(&ring, (Box){0, 0, 1, 1}, (Box){0, 0, 1, 1});
    slice_kernel_make(&pupil, GUESS_SLICE, WINDOW_WIDTH, &layers->guess_kernel);
    if (!aperture_varies(layers)) {
        planes_new(result, 4, width, height, DEFOCUS_BORDER);
        make_kernels(layers, slices_of_any_kind(present));
        paint_grid(layers, (Box){0, 0, TILE_WIDTH, TILE_HEIGHT}, present, result);
        return;
    }
    // Each tile has one shape of aperture. Four grids, half a tile apart, fade into one another to hide that.
    enum { HALF_WIDTH = TILE_WIDTH / 2 / SIMD_MOST_LANES * SIMD_MOST_LANES, HALF_HEIGHT = TILE_HEIGHT / 2 };
    for (int channel = 0; channel < 4; channel++)
        result[channel] = plane_filled(width, height, DEFOCUS_BORDER, 0);
    for (int grid = 0; grid < 4; grid++)
        paint_grid(
            layers,
            (Box){-(grid % 2) * HALF_WIDTH, -(grid / 2) * HALF_HEIGHT, 2 * HALF_WIDTH, 2 * HALF_HEIGHT},
            present, result);
}

void scatter_layered(const DefocusScene *scene, const void *settings, Plane result[4]) {
    Layers layers = {surfaces_separate(scene, settings)};
    double start = seconds_now();
    layers.highlights = highlights_extract(&layers.surfaces);
    verbose("%d highlights", layers.highlights.count);
    layers.stored = slices_store(&layers.surfaces);
    step_done("slice", &start);
    paint_frame(&layers, result);
    step_done("add slices", &start);
    for (int index = 0; index < SLICE_COUNT; index++)
        memory_free(layers.kernels[index]);
    slices_free(&layers.stored);
    memory_free(layers.highlights.items);
    surfaces_free(&layers.surfaces);
}
