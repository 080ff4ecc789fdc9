#include "layers.h"

#include "fringe.h"
#include "split_cell.h"
#include "walks.h"

static void split_edges(const Scene *scene, Layers *layers, int cell) {
    const Edges *edges = &layers->edges[cell];
    for (int index = 0; index < edges->count; index++) {
        const Edge *edge = &edges->items[index];
        if (edge->share <= 0)
            continue;
        SplitCell *splits = split_cell_in(layers, &layers->cells[cell]);
        int place = place_in_cell(edge->at.x, edge->at.y);
        // Depth and vectors may come from different samples, so the pixel's own depth may be either's.
        bool looks_near = 2 * scene->nearness.pixels[point_offset(scene, edge->at)] >
                          scene->nearness.pixels[point_offset(scene, edge->front)] +
                              scene->nearness.pixels[point_offset(scene, edge->back)];
        splits->splits[place] =
            (Split){edge,
                    (int)point_offset(scene, edge->front),
                    (int)point_offset(scene, edge->back),
                    .borrows_front = edge->vector != PURE_FRONT || !looks_near,
                    .keeps_back = edge->vector == PURE_BACK && !looks_near,
                    .share = edge->share,
                    .lateness = edge->share < 1 ? 0.3f / edge->travel : 0.7f / edge->travel};
        splits->shares[place] = edge->share;
        splits->on_edge[place] = true;
    }
}

static void set_back_surfaces(const Scene *scene, SplitCell *cell, Box box) {
    for (int place = 0; place < CELL_PIXELS; place++) {
        const Split *split = &cell->splits[place];
        if (!split->edge)
            continue;
        set_back_surface(scene, cell, place,
                         point_offset(scene, split->keeps_back ? (Point){box.x + place % CELL_WIDTH,
                                                                         box.y + place / CELL_WIDTH}
                                                               : split->edge->back));
    }
}

Layers layers_new(const Scene *scene) {
    Grid grid = grid_of(scene);
    Layers layers = {grid, NEW_ARRAY(Edges, grid.count), NEW_ARRAY(SplitCell *, grid.count),
                     .contested = NEW_ARRAY(bool, grid.count)};
    float widest = 0;
#pragma omp parallel for schedule(dynamic, 4) reduction(max : widest)
    for (int cell = 0; cell < grid.count; cell++) {
        layers.edges[cell] = SIMD(edges_find)(scene, cell);
        split_edges(scene, &layers, cell);
        for (int index = 0; index < layers.edges[cell].count; index++)
            widest = max_float(widest, layers.edges[cell].items[index].radius);
    }
    if (widest > 0) {
#pragma omp parallel for schedule(dynamic)
        for (int cell = 0; cell < grid.count; cell++)
            SIMD(fringe_split)(scene, &layers, cell, blur_reach(widest));
    }
    walk_from_edges(scene, &layers);
#pragma omp parallel for schedule(dynamic, 4)
    for (int cell = 0; cell < grid.count; cell++) {
        for (SplitCell *layer = layers.cells[cell]; layer; layer = layer->below)
            set_back_surfaces(scene, layer, cell_box(scene, cell));
        layers.contested[cell] |= layers.cells[cell] != NULL;
    }
    return layers;
}

void layers_free(Layers *layers) {
    for (int cell = 0; cell < layers->grid.count; cell++) {
        memory_free(layers->edges[cell].items);
    }
    for (int store = 0; store < layers->store_count; store++)
        memory_free(layers->stores[store]);
    memory_free((void *)layers->stores);
    memory_free(layers->edges);
    memory_free((void *)layers->cells);
    memory_free(layers->contested);
}
