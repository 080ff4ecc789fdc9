#include "blur.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

static Grid tiles_of(const Scene *scene) {
    int columns = divide_up(scene->window.width, TILE_WIDTH),
        rows = divide_up(scene->window.height, TILE_HEIGHT);
    return (Grid){columns, rows, columns * rows};
}

static int compare_flights(const void *first, const void *second) {
    const Patch *a = ((const Flight *)first)->patch, *b = ((const Flight *)second)->patch;
    if (a->nearness != b->nearness)
        return a->nearness > b->nearness ? -1 : 1;
    return a->cell != b->cell ? a->cell - b->cell : a->label - b->label;
}

static void schedule_flights(Blur *blur) {
    const Scene *scene = blur->scene;
    int count = 0;
    for (int cell = 0; cell < blur->layers.grid.count; cell++)
        for (int index = 0; index < blur->patches[cell].count; index++)
            if (blur->patches[cell].patches[index].size)
                APPEND(blur->flights, count, flight_of(scene, &blur->patches[cell].patches[index]));
    blur->flight_count = count;
    qsort(blur->flights, (size_t)count, sizeof(Flight), compare_flights);
    Grid tiles = tiles_of(scene);
    blur->tiles = NEW_ARRAY(struct TileFlights, tiles.count);
    for (const Flight *flight = blur->flights; flight < blur->flights + count; flight++) {
        Box box = box_intersection(flight->swept, (Box){0, 0, scene->window.width, scene->window.height});
        for (int row = box.y / TILE_HEIGHT; !box_is_empty(box) && row * TILE_HEIGHT < box.y + box.height;
             row++) {
            for (int column = box.x / TILE_WIDTH; column * TILE_WIDTH < box.x + box.width; column++) {
                struct TileFlights *tile = &blur->tiles[row * tiles.columns + column];
                APPEND(tile->items, tile->count, flight);
            }
        }
    }
    verbose("%d patches in %d cells", count, blur->layers.grid.count);
}

Blur blur_new(const Scene *scene, const Neighbour neighbours[DIRECTION_COUNT],
              const NeighbourValues *colors) {
    double start = seconds_now();
    Blur blur = {scene, layers_new(scene), NEW_ARRAY(CellPatches, grid_of(scene).count)};
    step_done("silhouettes", &start);
#pragma omp parallel for schedule(dynamic, 4)
    for (int cell = 0; cell < blur.layers.grid.count; cell++) {
        for (SplitCell *layer = blur.layers.cells[cell]; layer; layer = layer->below)
            SIMD(hidden_find)(scene, neighbours, layer, cell_box(scene, cell));
        if (blur.layers.cells[cell])
            SIMD(hidden_weigh)(scene, &blur.layers, colors, cell);
        blur.patches[cell] = SIMD(patches_find)(scene, &blur.layers, cell);
    }
    schedule_flights(&blur);
    step_done("patches", &start);
    return blur;
}

void blur_apply(const Blur *blur, const Plane values[4], const NeighbourValues *others, Plane result[4]) {
    const Scene *scene = blur->scene;
    double start = seconds_now();
    Box whole = {0, 0, scene->window.width, scene->window.height};
    planes_new(result, 4, whole.width, whole.height, BORDER);
    const Drawing drawing = {scene, &blur->layers, blur->patches, values, result};
    Grid tiles = tiles_of(scene);
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, 4)
        for (int cell = 0; cell < blur->layers.grid.count; cell++)
            for (SplitCell *layer = blur->layers.cells[cell]; layer; layer = layer->below)
                SIMD(hidden_fill)(scene, values, others, layer, cell_box(scene, cell));
        Easel *easel = SIMD(easel_new)();
#pragma omp for schedule(dynamic) nowait
        for (int tile = 0; tile < tiles.count; tile++) {
            Box box = {tile % tiles.columns * TILE_WIDTH, tile / tiles.columns * TILE_HEIGHT, TILE_WIDTH,
                       TILE_HEIGHT};
            SIMD(draw_tile)
            (&drawing, box_intersection(box, whole), blur->tiles[tile].items, blur->tiles[tile].count, easel);
        }
        SIMD(easel_free)(easel);
    }
    step_done("draw", &start);
}

static void add_footprint(const Scene *scene, int side, Box *squares, Box source, Box reached) {
    source = box_intersection(source, (Box){0, 0, scene->window.width, scene->window.height});
    for (int row = source.y / side; !box_is_empty(source) && row * side < source.y + source.height; row++) {
        for (int column = source.x / side; column * side < source.x + source.width; column++) {
            Box *square = &squares[row * divide_up(scene->window.width, side) + column];
            *square = box_union(*square, reached);
        }
    }
}

// The pixels that a layer's back values come from.
static void add_sources(const Scene *scene, int side, Box *squares, const SplitCell *layer, Box box,
                        Box reached) {
    int stride = (int)scene->nearness.stride;
    for (int place = 0; place < CELL_PIXELS; place++) {
        const Split *split = &layer->splits[place];
        if (!split->edge)
            continue;
        add_footprint(scene, side, squares, (Box){split->inner % stride, split->inner / stride, 1, 1},
                      reached);
        add_footprint(scene, side, squares, (Box){split->outer % stride, split->outer / stride, 1, 1},
                      reached);
        for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
            if (!split->seen[direction])
                continue;
            float time = direction == FORWARD ? 1 : -1;
            int x = box.x + place % CELL_WIDTH + (int)floorf(path_shift(back_path(layer, place), 0, time));
            int y = box.y + place / CELL_WIDTH + (int)floorf(path_shift(back_path(layer, place), 1, time));
            add_footprint(scene, side, squares, (Box){x, y, 2, 2}, reached);
        }
    }
}

void blur_find_footprints(const Blur *blur, int side, Box *squares) {
    const Scene *scene = blur->scene;
    Box *swept = NEW_ARRAY(Box, blur->layers.grid.count);
    for (const Flight *flight = blur->flights; flight < blur->flights + blur->flight_count; flight++)
        swept[flight->patch->cell] = box_union(swept[flight->patch->cell], flight->swept);
    for (int cell = 0; cell < blur->layers.grid.count; cell++) {
        add_footprint(scene, side, squares, cell_box(scene, cell), swept[cell]);
        for (const SplitCell *layer = blur->layers.cells[cell]; layer; layer = layer->below)
            add_sources(scene, side, squares, layer, cell_box(scene, cell), swept[cell]);
    }
    memory_free(swept);
}

void blur_free(Blur *blur) {
    for (int tile = 0; tile < tiles_of(blur->scene).count; tile++)
        memory_free((void *)blur->tiles[tile].items);
    for (int cell = 0; cell < blur->layers.grid.count; cell++) {
        memory_free(blur->patches[cell].patches);
        memory_free(blur->patches[cell].labels);
    }
    memory_free(blur->tiles);
    memory_free(blur->flights);
    memory_free(blur->patches);
    layers_free(&blur->layers);
}
