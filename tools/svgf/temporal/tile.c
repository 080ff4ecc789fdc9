#include "tile.h"

#include "base/memory.h"

// Each block's weight in each other's mean, along one axis of a tile. Tiles do not look into each other, so
// that no pixel is aligned twice.
static void blur_matrix(int times, Blocks matrix, Blocks transposed) {
    for (int from = 0; from < BLOCKS; from++) {
        float column[BLOCKS + 2] = {0}, *weights = column + 1;
        weights[from] = 1;
        for (int time = 0; time < times; time++) {
            float before = 0;
            for (int to = 0; to < BLOCKS; to++) {
                float sum = before + 2 * weights[to] + weights[to + 1];
                before = weights[to];
                weights[to] = sum / (to % (BLOCKS - 1) ? 4 : 3);
            }
        }
        for (int to = 0; to < BLOCKS; to++)
            matrix[to * BLOCKS + from] = transposed[from * BLOCKS + to] = weights[to];
    }
}

void tile_make_blurs(Tile *tile) {
    blur_matrix(1, tile->near[0], tile->near[1]);
    blur_matrix(12, tile->wide[0], tile->wide[1]);
}

Tile tile_new(const Window *window) {
    const Snapshot *current = window->current;
    Tile tile = {.count = 1, .channel_count = current->channel_count, .aliasing = current->aliasing};
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        for (int distance = 1; distance <= window->counts[direction]; distance++)
            tile.distances[tile.count++] = distance;
    tile.one_seed = window_has_one_seed(window);
    tile.planes = memory_allocate((size_t)tile.count * (size_t)(ALIGNED + tile.channel_count) * TILE_STEP *
                                  sizeof(float));
    tile_make_blurs(&tile);
    return tile;
}
