#include "defocus/gather/depth_map.h"

#include <math.h>

#include "simd/vector.h"

void SIMD(tile_extremes_row)(const DepthMap *depths, int tile_row) {
    int top = tile_row * DEPTH_TILE_HEIGHT, bottom = min_int(top + DEPTH_TILE_HEIGHT, depths->plane.height),
        columns = depths->least.width - 1;
    float *leasts = plane_row(&depths->least, tile_row), *greatests = plane_row(&depths->greatest, tile_row);
    float row_least = INFINITY, row_greatest = -INFINITY;
    for (int column = 0; column < columns; column++) {
        vfloat least = vsplat(INFINITY), greatest = -least;
        for (int y = top; y < bottom; y++)
            UNROLLED_FOR (int x = 0; x < DEPTH_TILE_WIDTH; x += LANES) {
                vfloat depth = vload(plane_row(&depths->plane, y) + column * DEPTH_TILE_WIDTH + x);
                least = vmin(least, depth);
                greatest = vmax(greatest, depth);
            }
        leasts[column] = vleast(least);
        greatests[column] = vgreatest(greatest);
        row_least = min_float(row_least, leasts[column]);
        row_greatest = max_float(row_greatest, greatests[column]);
    }
    leasts[columns] = row_least;
    greatests[columns] = row_greatest;
}
