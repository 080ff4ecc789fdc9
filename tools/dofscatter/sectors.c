#include "sectors.h"

#include <string.h>

enum { SIDE = 2 * KERNEL_REACH + 1, ROW = 2 * SIMD_MOST_LANES };

// Along one axis. Below this a drawn shape cannot have the right size, and three taps can.
#define LEAST_DRAWN_VARIANCE 0.6f

static void draw(const Pupil *pupil, float radius, float weights[SIDE][ROW]) {
    Sprite sprite = aperture_stencil(pupil->aperture, radius, pupil->off_axis[0], pupil->off_axis[1]);
    float sum = 0;
    for (int y = 0; y < SIDE; y++) {
        SIMD(sprite_row)(&sprite, -KERNEL_REACH, (float)(y - KERNEL_REACH), SIDE, weights[y]);
        for (int x = 0; x < SIDE; x++)
            sum += weights[y][x];
    }
    if (!(sum > 0))
        weights[KERNEL_REACH][KERNEL_REACH] = sum = 1;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            weights[y][x] /= sum;
}

static void measure_variance(const Pupil *pupil, float radius, float variance[2]) {
    float weights[SIDE][ROW];
    draw(pupil, radius, weights);
    variance[0] = variance[1] = 0;
    for (int y = -KERNEL_REACH; y <= KERNEL_REACH; y++) {
        for (int x = -KERNEL_REACH; x <= KERNEL_REACH; x++) {
            variance[0] += weights[y + KERNEL_REACH][x + KERNEL_REACH] * (float)(x * x);
            variance[1] += weights[y + KERNEL_REACH][x + KERNEL_REACH] * (float)(y * y);
        }
    }
}

Pupil pupil_for_box(const Aperture *aperture, Box display, Box box) {
    Pupil pupil = {aperture};
    off_axis_position(display, (float)box.x + (float)(box.width - 1) / 2,
                      (float)box.y + (float)(box.height - 1) / 2, pupil.off_axis);
    float radius = KERNEL_REACH / aperture_extent(aperture), variance[2];
    measure_variance(&pupil, radius, variance);
    pupil.variance[0] = variance[0] / (radius * radius);
    pupil.variance[1] = variance[1] / (radius * radius);
    return pupil;
}

bool pupil_small_kernel(const Pupil *pupil, float radius, float weights[3][3]) {
    float across = radius * radius * pupil->variance[0], down = radius * radius * pupil->variance[1];
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++)
            weights[y][x] = (x == 1 ? 1 - across : across / 2) * (y == 1 ? 1 - down : down / 2);
    return max_float(across, down) <= LEAST_DRAWN_VARIANCE;
}

float pupil_drawn_radius(const Pupil *pupil, float radius, int level) {
    if (fabsf(radius) * aperture_extent(pupil->aperture) > KERNEL_REACH + 0.01f)
        return radius;
    float unit = pupil->variance[0] + pupil->variance[1] + 1e-6f, tents = (1 - ldexpf(1, -2 * level)) / 3;
    float wanted = radius * radius - 2 * tents / unit, squared = radius * radius, variance[2];
    for (int round = 0; round < 2; round++) {
        measure_variance(pupil, copysignf(sqrtf(squared), radius), variance);
        squared = clamp_float(squared + wanted - (variance[0] + variance[1]) / unit, radius * radius / 4,
                              radius * radius);
    }
    return copysignf(sqrtf(squared), radius);
}

static void make_weights(const Pupil *pupil, int slice, float weights[SIDE][ROW]) {
    int level = slice_level(slice);
    float radius =
              copysignf(ldexpf(slice_reach(slice), -level), (float)slice) / aperture_extent(pupil->aperture),
          small[3][3];
    if (level || !pupil_small_kernel(pupil, radius, small)) {
        draw(pupil, pupil_drawn_radius(pupil, radius, level), weights);
        return;
    }
    memset(weights, 0, SIDE * sizeof weights[0]);
    for (int y = 0; y < 3; y++)
        memcpy(&weights[KERNEL_REACH - 1 + y][KERNEL_REACH - 1], small[y], sizeof small[y]);
}

// The part of a cell at this offset that lies on the given side of an axis.
static float part_on_side(int offset, bool positive) {
    return offset == 0 ? 0.5f : (float)((offset > 0) == positive);
}

static float sector_weight(float weights[SIDE][ROW], int side, int sector, int x, int y) {
    return abs(y) > KERNEL_REACH
               ? 0
               : weights[y + KERNEL_REACH][x + KERNEL_REACH] * part_on_side(side * x, sector & 1) *
                     part_on_side(side * y, sector & 2);
}

void slice_kernel_make(const Pupil *pupil, int slice, int row_stride, SliceKernel *kernel) {
    float weights[SIDE][ROW];
    make_weights(pupil, slice, weights);
    int side = slice < 0 ? -1 : 1; // in front of focus, the lens's right half lights the left
    kernel->reach = 0;
    for (int index = 0; index < SECTORS; index++) {
        Sector *sector = &kernel->sectors[index];
        float sum = 0;
        sector->count = 0;
        for (int y = 1 - KERNEL_REACH - TAP_ROWS; y <= KERNEL_REACH; y++) {
            for (int x = -KERNEL_REACH; x <= KERNEL_REACH; x++) {
                Tap tap = {-(y * row_stride + x)};
                float most = 0;
                for (int row = 0; row < TAP_ROWS; row++)
                    most =
                        max_float(tap.weights[row] = sector_weight(weights, side, index, x, y + row), most);
                if (most > 0)
                    sector->taps[sector->count++] = tap;
                if (tap.weights[0] > 0)
                    kernel->reach = max_int(kernel->reach, max_int(abs(x), abs(y)));
                sum += tap.weights[0];
            }
        }
        sector->to_fraction = sum > 0 ? 1 / sum : 0;
    }
}
