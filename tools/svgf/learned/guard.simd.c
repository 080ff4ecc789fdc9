#include "guard.h"

#include "own_frame.h"

void SIMD(measure_change_row)(const Snapshot *current, const Image *result, int y, const Image *changes) {
    for (int x = 0; x < result->width; x += LANES) {
        vfloat own[LANES], squares = {0}, sum = {0};
        snapshot_load(current, x, y, AT_COLOR, own);
        UNROLLED_FOR (int component = 0; component < 3; component++) {
            vfloat change = compress(vload(image_floats(result, AT_COLOR + component, y) + x)) -
                            compress(own[component] * (current->exposure / current->scale));
            squares += change * change;
            sum += change;
        }
        vstore(image_floats(changes, 0, y) + x, squares / 3);
        vstore(image_floats(changes, 1, y) + x, sum / 3);
    }
}

// Beyond its sides, the image repeats them.
VECTOR_INLINE vfloat load_within(const Image *image, int channel, int x, int y) {
    const float *row = image_floats(image, channel, clamp_int(y, 0, image->height - 1));
    return x >= 0 && x + LANES <= image->width
               ? vload(row + x)
               : vgather(row, vclamp_int(vlanes_int() + x, 0, image->width - 1));
}

void SIMD(pool_change_row)(const Image *changes, int y, const Image *pooled) {
    for (int x = 0; x < changes->width; x += LANES) {
        vfloat sum = {0};
        for (int tap = 0; tap < 9; tap++)
            sum += load_within(changes, 0, x + tap % 3 - 1, y + tap / 3 - 1);
        vstore(image_floats(pooled, 0, y) + x, sum / 9 + 1e-7f);
    }
    for (int x = 0; x < changes->width; x += LANES) {
        vfloat least = load_within(pooled, 0, x - GUARD_REACH, y);
        for (int right = 1 - GUARD_REACH; right <= GUARD_REACH; right++)
            least = vmin(least, load_within(pooled, 0, x + right, y));
        vstore(image_floats(pooled, 1, y) + x, least);
    }
}

void SIMD(guard_row)(const Snapshot *current, float strictness, const Image *changes, const Image *pooled,
                     int y, const Image *result) {
    const float firefly_stops = 4;
    for (int x = 0; x < result->width; x += LANES) {
        vfloat least = load_within(pooled, 1, x, y - GUARD_REACH);
        for (int down = 1 - GUARD_REACH; down <= GUARD_REACH; down++)
            least = vmin(least, load_within(pooled, 1, x, y + down));
        vfloat excess = vmax(load_within(pooled, 0, x, y) / least - 1, vsplat(0)) * strictness;
        vint firefly = load_within(changes, 1, x, y) < -firefly_stops;
        mix_in_own_frame(current, x, y, AT_COLOR, vkeep(~firefly, 1 - 1 / (1 + excess * excess)), result);
    }
}
