#include "splat.h"

#include "dofscatter/pupil.h"
#include "simd/vector.h"

Box SIMD(splat)(SplatTile *tile, const Brush *brush, int x, int y, const float values[SPLAT_PLANES]) {
    const Sprite *sprite = &brush->sprite;
    Box box = box_intersection(sprite_box(sprite, x, y), (Box){0, 0, SPLAT_TILE_SIZE, SPLAT_TILE_SIZE});
    int left = box.x / LANES * LANES, right = box.x + box.width;
    for (int row = box.y; box.width && row < box.y + box.height; row++) {
        float weights[SPLAT_TILE_SIZE + SIMD_MOST_LANES];
        if (sprite->aperture)
            SIMD(sprite_row)(sprite, (float)(left - x), (float)(row - y), right - left, weights);
        else
            for (int column = left; column < right + LANES; column++)
                weights[column - left] =
                    column >= x - 1 && column <= x + 1 ? brush->small[row - y + 1][column - x + 1] : 0;
        for (int column = left; column < right; column += LANES) {
            UNROLLED_FOR (int plane = 0; plane < SPLAT_PLANES; plane++) {
                float *sum = &tile->rows[row][plane][column];
                vstore(sum, vload(sum) + vload(weights + column - left) * values[plane]);
            }
        }
    }
    return box;
}

void SIMD(blend_under)(SplatTile *total, SplatTile *surface, Box box) {
    for (int y = box.y; y < box.y + box.height; y++) {
        for (int x = box.x / LANES * LANES; x < box.x + box.width; x += LANES) {
            vfloat open = 1 - vload(&total->rows[y][SPLAT_COVERAGE][x]);
            vfloat visible = vclamp(open / (vload(&surface->rows[y][SPLAT_COVERAGE][x]) + 1e-20f), 0, 1);
            UNROLLED_FOR (int plane = 0; plane < SPLAT_PLANES; plane++) {
                vstore(&total->rows[y][plane][x],
                       vload(&total->rows[y][plane][x]) + visible * vload(&surface->rows[y][plane][x]));
                vstore(&surface->rows[y][plane][x], vsplat(0));
            }
        }
    }
}
