// A frame as layers. Around each silhouette a pixel holds a front surface, which covers a share of it,
// and a back surface, which continues behind the front one as far as the shutter will uncover it.
// Where a moving thing passes behind another, what they both hide is a third layer.
#pragma once

#include "edges.h"

enum { LAYER_COUNT = 3 };

// Where a split pixel's two surfaces come from. The back one's value is a weighted mean of three others, so
// every layer of the frame is split as its colour was.
typedef struct {
    const Edge *edge; // the silhouette that it belongs to; NULL if the pixel is not split
    int inner, outer; // offsets of pixels that show mostly the front surface, and mostly the back one
    float share;      // of the front surface, as its outline alone gives it
    union {
        struct {            // until the back surface is settled
            float lateness; // how far through its travel the front surface uncovers the pixel
            // A thing that shows only a sliver beside the silhouette seldom reaches far behind it. Unless a
            // neighbour shows that it does, the pixel at this offset less 1 gives the surface; 0 is none.
            int farther;
        };
        struct {                            // afterwards
            float own_weight, inner_weight; // the rest goes to `outer`, or to the neighbouring frames
        };
    };
    bool borrows_front : 1;     // the front surface's depth and path are the edge's, not the pixel's
    bool keeps_back : 1;        // the back surface's are the pixel's
    bool is_fringe : 1;         // the front surface's lens blur reaches it
    bool seen[DIRECTION_COUNT]; // that frame shows the back surface
} Split;

typedef struct SplitCell {
    float shares[CELL_PIXELS];
    float back_nearness[CELL_PIXELS]; // 0 where there is no back surface
    float back_paths[PATH_TERMS][CELL_PIXELS];
    float back_values[4][CELL_PIXELS]; // of the layer that is being blurred
    Split splits[CELL_PIXELS];
    bool on_edge[CELL_PIXELS];
    struct SplitCell *below; // a third layer, where two back surfaces overlap; may be NULL
} SplitCell;

typedef struct {
    Grid grid;
    Edges *edges;       // for each cell
    SplitCell **cells;  // NULL where no pixel is split
    SplitCell **stores; // that the cells lie in, many to each so that they get huge pages
    int store_count, cell_count;
    bool *contested; // another surface may pass over or under the cell
} Layers;

static inline Path back_path(const SplitCell *cell, int place) {
    Path path;
    for (int term = 0; term < PATH_TERMS; term++)
        path.terms[term] = cell->back_paths[term][place];
    return path;
}

static inline void set_back_surface(const Scene *scene, SplitCell *cell, int place, ptrdiff_t from) {
    cell->back_nearness[place] = scene->nearness.pixels[from];
    for (int term = 0; term < PATH_TERMS; term++)
        cell->back_paths[term][place] = scene->paths[term].pixels[from];
}

// Finds the split pixels, and their surfaces' depths and paths as far as the scene alone tells.
Layers layers_new(const Scene *scene);
void layers_free(Layers *layers);
