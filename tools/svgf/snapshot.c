#include "snapshot.h"

#include "words.h"

static Guide read_guide(const void *source, int x, int y) {
    const Snapshot *snapshot = source;
    Guide guide = {.nearness = plane_row(&snapshot->nearness, y)[x]};
    for (int index = 0; index < 3; index++) {
        guide.values[index] = 2 * albedo_root_of(word_at(&snapshot->albedo, x, y), index);
        guide.values[3 + index] = 0.5f * normal_of(word_at(&snapshot->surface, x, y), index);
    }
    return guide;
}

Guides snapshot_guides(const Snapshot *snapshot) {
    return (Guides){{snapshot->x, snapshot->y, snapshot->width, snapshot->height}, read_guide, snapshot};
}

void snapshot_free(Snapshot *snapshot) {
    if (!snapshot)
        return;
    plane_free(&snapshot->nearness);
    plane_free(&snapshot->surface);
    plane_free(&snapshot->albedo);
    for (int layer = 0; layer < snapshot->layer_count; layer++) {
        plane_free(&snapshot->layers[layer].color);
        plane_free(&snapshot->layers[layer].albedo);
    }
    plane_free(&snapshot->emission);
    planes_free(snapshot->position, 3);
    planes_free(snapshot->motion, DIRECTION_COUNT);
    memory_free(snapshot);
}
