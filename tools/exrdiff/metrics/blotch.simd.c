#include "blotch.h"

#include "curves.h"

// Light levels off here, as on a display, so that a lamp's noise is no blotch.
VECTOR_INLINE vfloat vshown(vfloat light) {
    light = vmax(light, vsplat(0));
    return vsrgb_encode(light / (1 + light));
}

static int mirrored(int position, int size) {
    return clamp_int(position < 0       ? -1 - position
                     : position >= size ? 2 * size - 1 - position
                                        : position,
                     0, size - 1);
}

// A repeated edge pixel would keep most of its noise, and the frame's border would set the score.
static void mirror_edges(const Tile *tile, Box window, float *errors) {
    for (int y = -tile->reach; y < tile->height + tile->reach; y++) {
        float *row = errors + y * TILE_STRIDE;
        const float *from = errors + (mirrored(tile->y + y, window.height) - tile->y) * TILE_STRIDE;
        if (from != row)
            memcpy(row - TILE_MARGIN, from - TILE_MARGIN, TILE_STRIDE * sizeof *row);
        for (int step = 0; step < tile->reach; step++) {
            int left = -1 - step, right = tile->width + step;
            row[left] = row[mirrored(tile->x + left, window.width) - tile->x];
            row[right] = row[mirrored(tile->x + right, window.width) - tile->x];
        }
    }
}

double SIMD(blotch_tile)(const Tile *tile, const void *settings) {
    const BlotchSettings *blotch = settings;
    ChannelKind kind = blotch->group.pairs->kind;
    float *errors = tile->work[0];
    for (int channel = 0; channel < blotch->group.count; channel++) {
        FOR_TILE_AND_MARGIN(at, tile) {
            vfloat test = vload(tile->test[channel] + at), reference = vload(tile->reference[channel] + at);
            vdrop_non_finite(&test, &reference);
            vstore(errors + at, kind == KIND_LIGHT
                                    ? vkeep(test != reference, vshown(test) - vshown(reference))
                                    : vcurve_error(test, reference, kind));
        }
        mirror_edges(tile, group_window(blotch->group), errors);
        tile_blur(tile, &blotch->blur, errors, errors);
        for (int y = 0; y < tile->height; y++) {
            float *largest = plane_row(&blotch->errors, tile->y + y) + tile->x;
            for (int x = 0; x < tile->width; x += LANES)
                vstore(largest + x, vmax(vabs(vload(errors + y * TILE_STRIDE + x)), vload(largest + x)));
        }
    }
    return 0;
}
