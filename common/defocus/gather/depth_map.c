#include "defocus/gather/depth_map.h"

#include "defocus/highlights.h"
#include "defocus/silhouettes.h"

DepthMap depth_map_new(const DefocusScene *scene, DepthMaker *make, const void *context) {
    int width = scene->radius.width, height = scene->radius.height;
    DepthMap depths = {plane_new(width, height, DEFOCUS_BORDER)};
    depths.least = plane_new(divide_up(width, DEPTH_TILE_WIDTH) + 1, divide_up(height, DEPTH_TILE_HEIGHT), 0);
    depths.greatest = plane_new(depths.least.width, depths.least.height, 0);
#pragma omp parallel for schedule(dynamic, 8)
    for (int tile_row = 0; tile_row < depths.least.height; tile_row++) {
        for (int y = tile_row * DEPTH_TILE_HEIGHT; y < min_int((tile_row + 1) * DEPTH_TILE_HEIGHT, height);
             y++) {
            SIMD(outline_radius_row)(scene, y, plane_row(&depths.plane, y));
            highlights_keep_radii(scene, y, plane_row(&depths.plane, y));
            if (make)
                make(context, plane_row(&depths.plane, y), round_up(width, DEPTH_TILE_WIDTH));
        }
        SIMD(tile_extremes_row)(&depths, tile_row);
    }
    plane_extend_edges(&depths.plane);
    return depths;
}

void depth_map_free(DepthMap *depths) {
    plane_free(&depths->plane);
    plane_free(&depths->least);
    plane_free(&depths->greatest);
}

Span depth_map_rows(const DepthMap *depths, Span rows, float low, float high) {
    int height = depths->plane.height, whole_row = depths->least.width - 1;
    if (!depths->least.pixels)
        return (Span){0, height};
    Span found = {0, 0};
    int last = clamp_int(rows.end - 1, 0, height - 1) / DEPTH_TILE_HEIGHT;
    for (int row = clamp_int(rows.first, 0, height - 1) / DEPTH_TILE_HEIGHT; row <= last; row++)
        if (plane_row(&depths->least, row)[whole_row] < high &&
            plane_row(&depths->greatest, row)[whole_row] > low)
            found = (Span){found.end ? found.first : row * DEPTH_TILE_HEIGHT,
                           min_int((row + 1) * DEPTH_TILE_HEIGHT, height)};
    return found;
}
