#include "pupil.h"

#include <string.h>

// Along one axis. Below this a drawn shape cannot have the right size, and three taps can.
#define LEAST_DRAWN_VARIANCE 0.6f
// The tents to and from a coarse level soften the rim, so it is drawn this many times as steep.
#define HARD_RIM 1.7f

void pupil_draw(const Pupil *pupil, float radius, Drawing *drawing) {
    Sprite sprite = aperture_stencil(pupil->aperture, radius, pupil->off_axis[0], pupil->off_axis[1]);
    int reach = drawing->reach = min_int(max_int(sprite.reach_x, sprite.reach_y), pupil->reach),
        side = 2 * reach + 1;
    float sum = 0;
    for (int y = 0; y < side; y++) {
        SIMD(sprite_row)(&sprite, (float)-reach, (float)(y - reach), side, drawing->weights[y]);
        for (int x = 0; pupil->has_hard_rim && x < side; x++)
            drawing->weights[y][x] = clamp_float((drawing->weights[y][x] - 0.5f) * HARD_RIM + 0.5f, 0, 1);
        float row_sum = 0;
        for (int x = 0; x < side; x++)
            row_sum += drawing->weights[y][x];
        sum += row_sum;
    }
    if (!(sum > 0))
        drawing->weights[reach][reach] = sum = 1;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            drawing->weights[y][x] *= 1 / sum;
}

static void measure_variance(const Pupil *pupil, float radius, float variance[2]) {
    Drawing drawing;
    pupil_draw(pupil, radius, &drawing);
    variance[0] = variance[1] = 0;
    for (int y = -drawing.reach; y <= drawing.reach; y++) {
        float sum = 0, across = 0;
        for (int x = -drawing.reach; x <= drawing.reach; x++) {
            float weight = drawing.weights[y + drawing.reach][x + drawing.reach];
            sum += weight;
            across += weight * (float)(x * x);
        }
        variance[0] += across;
        variance[1] += sum * (float)(y * y);
    }
}

Pupil pupil_at(const Aperture *aperture, Box display, float x, float y, int reach) {
    Pupil pupil = {aperture, KERNEL_REACH};
    off_axis_position(display, x, y, pupil.off_axis);
    float radius = KERNEL_REACH / aperture_extent(aperture), variance[2];
    measure_variance(&pupil, radius, variance);
    pupil.variance[0] = variance[0] / (radius * radius);
    pupil.variance[1] = variance[1] / (radius * radius);
    pupil.reach = reach;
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
    if (fabsf(radius) * aperture_extent(pupil->aperture) > (float)pupil->reach + 0.01f)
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

void pupil_draw_kernel(const Pupil *pupil, float radius, int level, Drawing *drawing) {
    float small[3][3];
    if (level || !pupil_small_kernel(pupil, radius, small)) {
        Pupil own = *pupil;
        own.has_hard_rim = level && !own.aperture->picture.pixels && own.aperture->rim == 0;
        pupil_draw(&own, pupil_drawn_radius(&own, radius, level), drawing);
        return;
    }
    drawing->reach = 1;
    for (int y = 0; y < 3; y++)
        memcpy(drawing->weights[y], small[y], sizeof small[y]);
}
