// Marks pixels as split.
#pragma once

#include <string.h>

#include "base/memory.h"
#include "layers.h"

enum { CELLS_PER_STORE = ((2 << 20) - (1 << 16)) / sizeof(SplitCell) };

// The cell, which is made if it is NULL. Threads may call it for different slots.
static inline SplitCell *split_cell_in(Layers *layers, SplitCell **slot) {
    if (!*slot) {
#pragma omp critical(split_cells)
        {
            if (layers->cell_count % CELLS_PER_STORE == 0)
                APPEND(layers->stores, layers->store_count,
                       (SplitCell *)memory_allocate(CELLS_PER_STORE * sizeof(SplitCell)));
            *slot = layers->stores[layers->store_count - 1] + layers->cell_count++ % CELLS_PER_STORE;
        }
        memset(*slot, 0, sizeof **slot);
        for (int place = 0; place < CELL_PIXELS; place++)
            (*slot)->shares[place] = 1;
    }
    return *slot;
}

// A pixel of the back surface that lies out of the front one's lens blur, or as nearly as there is one.
// `toward` need not have unit length.
static inline Point outer_point(const Scene *scene, const Edge *edge, float toward_x, float toward_y) {
    float length = sqrtf(toward_x * toward_x + toward_y * toward_y);
    float divide = (scene->nearness.pixels[point_offset(scene, edge->front)] +
                    scene->nearness.pixels[point_offset(scene, edge->back)]) /
                   2;
    for (int fifths = 5; fifths > 0 && edge->radius > 0 && length > 0; fifths--) {
        float scale = (blur_reach(edge->radius) + 1) * (float)fifths / (5 * length);
        Point point = {edge->at.x + (int)lrintf(toward_x * scale),
                       edge->at.y + (int)lrintf(toward_y * scale)};
        if (scene_holds(scene, point.x, point.y) &&
            scene->nearness.pixels[point_offset(scene, point)] < divide)
            return point;
    }
    return edge->back;
}
