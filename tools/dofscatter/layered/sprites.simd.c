// Draws highlights into a tile. A highlight is one point of the lens as seen from each pixel, so it takes the
// visibility of that point, blended between the sectors' centres.
#include "tile.h"

#include "optics/aperture_shape.h"

// Half over the distance of a sector's centre from the lens's axes, which is 4 / (3 pi).
#define SECTOR_BLEND 1.18f

void SIMD(tile_start_highlights)(Tile *tile, Box box) {
    for (int x = box.x & -LANES; x < box.x + box.width; x += LANES) {
        uint64_t seen = 0, clear = 0;
        for (uint64_t rows = tile->visible_rows[x / LANES] & row_range(box.y, box.y + box.height); rows;
             rows &= rows - 1) {
            int y = __builtin_ctzll(rows);
            vfloat least = vsplat(1), greatest = {0};
            UNROLLED_FOR (int sector = 0; sector < SECTORS; sector++) {
                vfloat part = vload(&tile->visible[y][sector][x]);
                part = vselect(part < 1 - CLOSED, part, vsplat(1)); // a point of light does not stretch
                vstore(&tile->visible[y][sector][x], part);
                least = vmin(least, part);
                greatest = vmax(greatest, part);
            }
            seen |= (uint64_t)vany(greatest > 0) << y;
            clear |= (uint64_t)vall(least == 1) << y;
        }
        tile->visible_rows[x / LANES] = seen;
        tile->clear_rows[x / LANES] = clear;
    }
}

VECTOR_INLINE vfloat visible_at(const Tile *tile, int x, int y, vfloat across, vfloat down) {
    return vmix(vmix(vload(&tile->visible[y][0][x]), vload(&tile->visible[y][1][x]), across),
                vmix(vload(&tile->visible[y][2][x]), vload(&tile->visible[y][3][x]), across), down);
}

void SIMD(tile_add_highlight)(Tile *tile, const Highlight *highlight, int tint, ValueSet values,
                              Samples samples) {
    float part = samples == SAMPLES_VISIBLE ? highlight->transmittance : 1 - highlight->transmittance;
    values &= highlight->values;
    if (part == 0 || !values)
        return;
    tile->summed |= values;
    float *planes[MOST_VALUES], lights[MOST_VALUES];
    int count = 0;
    for (; values; count++) {
        int value = value_take(&values);
        planes[count] = &tile->sums[value][0][0];
        lights[count] = highlight->light[value] * part;
    }
    const Sprite *sprite = &highlight->sprites[tint];
    SpriteShape shape = sprite_shape(sprite);
    float centre_x = highlight->x - (float)tile->box.x, centre_y = highlight->y - (float)tile->box.y,
          scale = highlight->to_sprite, blend = SECTOR_BLEND / sprite->radius;
    Box box = box_intersection(highlight->box, tile->box);
    for (int x = (box.x - tile->box.x) & -LANES; x < box.x + box.width - tile->box.x; x += LANES) {
        vfloat across = (vlanes() + ((float)x - centre_x)) * scale,
               rightward = vclamp(0.5f + across * blend, 0, 1);
        float height = sprite_height(&shape, max_float(max_float(across[0], -across[LANES - 1]), 0)) / scale;
        uint64_t rows = tile->visible_rows[x / LANES] &
                        row_range((int)ceilf(centre_y - height), (int)floorf(centre_y + height) + 1);
        for (uint64_t clear = tile->clear_rows[x / LANES]; rows; rows &= rows - 1) {
            int y = __builtin_ctzll(rows);
            vfloat down = vsplat(((float)y - centre_y) * scale),
                   weight = sprite_weights(&shape, across, down);
            if (!(clear >> y & 1))
                weight *= visible_at(tile, x, y, rightward, vclamp(0.5f + down * blend, 0, 1));
            if (count == 3) // the usual case, unrolled
                UNROLLED_FOR (int index = 0; index < 3; index++)
                    add_to(planes[index] + y * TILE_WIDTH + x, weight * lights[index]);
            else
                for (int index = 0; index < count; index++)
                    add_to(planes[index] + y * TILE_WIDTH + x, weight * lights[index]);
        }
    }
}
