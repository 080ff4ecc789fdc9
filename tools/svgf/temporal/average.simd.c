#include "frame_weight.h"

static void average_vector(const Tile *tile, const float *trust, int x, int y, const Image *mean,
                           const Image *statistics) {
    int at = y * TILE + x, column = tile->x + x, row = tile->y + y;
    vfloat weights[2 * MOST_REACH + 1], total = vsplat(1), squares = total, color = {0}, albedo = {0},
                                        change = {0};
    for (int frame = 1; frame < tile->count; frame++) {
        vfloat costs[DIFFERENCES], weight = weights[frame] = frame_weight(tile, trust, frame, x, y, costs);
        total += weight;
        squares += weight * weight;
        color += weight * vload(tile_plane(tile, frame, COLOR_SQUARE) + at);
        albedo += weight * vload(tile_plane(tile, frame, ALBEDO_SQUARE) + at);
        change += weight * vload(tile_plane(tile, frame, COLOR_CHANGE) + at);
    }
    vfloat unit = 1 / total, share = squares * unit * unit;
    albedo *= unit;
    change *= unit;
    for (int channel = 0; channel < tile->channel_count; channel++) {
        vfloat own = vload(tile_plane(tile, 0, ALIGNED + channel) + at), shift = {0};
        for (int frame = 1; frame < tile->count; frame++)
            shift += weights[frame] * (vload(tile_plane(tile, frame, ALIGNED + channel) + at) - own);
        shift *= unit;
        vstore(image_floats(mean, channel, row) + column, own + shift);
        if (channel >= AT_NORMAL && channel < AT_ALPHA)
            vstore(image_floats(statistics, OWN + channel, row) + column, own);
        if (channel >= AT_ALBEDO && channel < AT_COLOR)
            albedo -= shift * shift;
    }
    vfloat values[] = {[COLOR_VARIANCE] = vmax(color * unit - change * change / 3, vsplat(0)) * share,
                       [ALBEDO_VARIANCE] = vmax(albedo, vsplat(0)) * share,
                       [SQUARED_WEIGHTS] = share,
                       [MEAN_CHANGE] = change};
    UNROLLED_FOR (int index = 0; index < COUNT_OF(values); index++)
        vstore(image_floats(statistics, index, row) + column, values[index]);
}

void SIMD(tile_average)(const Tile *tile, const float *trust, const Image *mean, const Image *statistics) {
    for (int y = 0; y < min_int(TILE, mean->height - tile->y); y++)
        for (int x = 0; x < min_int(TILE, mean->width - tile->x); x += LANES)
            average_vector(tile, trust, x, y, mean, statistics);
}
