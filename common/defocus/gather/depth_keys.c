#include "defocus/gather/depth_keys.h"

DepthKeys depth_keys_new(const DefocusScene *scene, KeyMaker *make, const void *context) {
    int width = scene->radius.width, height = scene->radius.height;
    DepthKeys keys = {plane_new(width, height, DEFOCUS_BORDER)};
    keys.least = plane_new(divide_up(width, KEY_TILE_WIDTH) + 1, divide_up(height, KEY_TILE_HEIGHT), 0);
    keys.greatest = plane_new(keys.least.width, keys.least.height, 0);
#pragma omp parallel for schedule(dynamic, 8)
    for (int tile_row = 0; tile_row < keys.least.height; tile_row++) {
        for (int y = tile_row * KEY_TILE_HEIGHT; y < min_int((tile_row + 1) * KEY_TILE_HEIGHT, height); y++) {
            SIMD(outline_radius_row)(scene, y, plane_row(&keys.plane, y));
            if (make)
                make(context, plane_row(&keys.plane, y), round_up(width, KEY_TILE_WIDTH));
        }
        SIMD(tile_extremes_row)(&keys, tile_row);
    }
    plane_extend_edges(&keys.plane);
    return keys;
}

void depth_keys_free(DepthKeys *keys) {
    plane_free(&keys->plane);
    plane_free(&keys->least);
    plane_free(&keys->greatest);
}

Span depth_keys_rows(const DepthKeys *keys, Span rows, float low, float high) {
    int height = keys->plane.height, whole_row = keys->least.width - 1;
    if (!keys->least.pixels)
        return (Span){0, height};
    Span found = {0, 0};
    int last = clamp_int(rows.end - 1, 0, height - 1) / KEY_TILE_HEIGHT;
    for (int row = clamp_int(rows.first, 0, height - 1) / KEY_TILE_HEIGHT; row <= last; row++)
        if (plane_row(&keys->least, row)[whole_row] < high &&
            plane_row(&keys->greatest, row)[whole_row] > low)
            found = (Span){found.end ? found.first : row * KEY_TILE_HEIGHT,
                           min_int((row + 1) * KEY_TILE_HEIGHT, height)};
    return found;
}
