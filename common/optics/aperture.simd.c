// Draws the aperture. Points are in radii, with the squeeze undone, so the shape lies in the unit disc.
#include "optics/aperture.h"

#include <math.h>

#include "base/numbers.h"
#include "simd/vector.h"

#define DIMMEST_CENTRE 0.25f // under the brightest rim

// A convex outline's gauge: 0 at the centre, 1 on the outline, and growing in proportion to distance.
typedef struct {
    vfloat value, slope_x, slope_y;
} Gauge;

VECTOR_INLINE Gauge circle_gauge(vfloat x, vfloat y) {
    x += 1e-12f; // the centre needs some direction
    vfloat length = vsqrt(x * x + y * y), inverse = 1 / vmax(length, vsplat(1e-12f));
    return (Gauge){length, x * inverse, y * inverse};
}

// Mixing the polygon's gauge with the circle's bows the sides, and leaves the corners where they are.
VECTOR_INLINE Gauge blade_gauge(const Sprite *sprite, vfloat x, vfloat y, Gauge circle) {
    float normal_x = sprite->axis[0] / sprite->apothem, normal_y = sprite->axis[1] / sprite->apothem;
    Gauge polygon = {vsplat(-1)};
    for (int blade = 0; blade < sprite->aperture->blades; blade++) {
        vfloat value = x * normal_x + y * normal_y;
        vint nearer = value > polygon.value;
        polygon = (Gauge){vmax(value, polygon.value), vselect(nearer, vsplat(normal_x), polygon.slope_x),
                          vselect(nearer, vsplat(normal_y), polygon.slope_y)};
        float turned = normal_x * sprite->blade_turn[0] - normal_y * sprite->blade_turn[1];
        normal_y = normal_x * sprite->blade_turn[1] + normal_y * sprite->blade_turn[0];
        normal_x = turned;
    }
    vfloat roundness = vsplat(sprite->aperture->roundness);
    return (Gauge){vmix(polygon.value, circle.value, roundness),
                   vmix(polygon.slope_x, circle.slope_x, roundness),
                   vmix(polygon.slope_y, circle.slope_y, roundness)};
}

// A ramp one pixel wide across the outline where the gauge equals `edge`.
VECTOR_INLINE vfloat coverage(const Sprite *sprite, Gauge gauge, float edge) {
    vfloat slope_x = gauge.slope_x * sprite->aperture->squeeze;
    vfloat slope = vsqrt(slope_x * slope_x + gauge.slope_y * gauge.slope_y + 1e-12f);
    return vclamp((edge - gauge.value) * fabsf(sprite->radius) / slope + 0.5f, 0, 1);
}

VECTOR_INLINE vfloat read_level(const Aperture *aperture, int level, vfloat x, vfloat y) {
    const Plane *plane = level ? &aperture->halvings[level - 1] : &aperture->picture;
    float size = (float)plane->width;
    x = vclamp((x + 1) * (size / 2) - 0.5f, -1, size);
    y = vclamp((y + 1) * (size / 2) - 0.5f, -1, size);
    vfloat left = vfloor(x), top = vfloor(y);
    vint index = vto_int(top) * (int)plane->stride + vto_int(left);
    const float *upper = plane->pixels, *lower = upper + plane->stride;
    return vmix(vmix(vgather(upper, index), vgather(upper + 1, index), x - left),
                vmix(vgather(lower, index), vgather(lower + 1, index), x - left), y - top);
}

// Reads between the two levels whose pixels are nearest in size to the sprite's, so sizes never pop.
VECTOR_INLINE vfloat read_picture(const Sprite *sprite, float level, vfloat x, vfloat y) {
    vfloat along = x * sprite->axis[0] + y * sprite->axis[1],
           across = y * sprite->axis[0] - x * sprite->axis[1];
    int finer = min_int((int)level, APERTURE_PICTURE_LEVELS - 2);
    return vmix(read_level(sprite->aperture, finer, along, across),
                read_level(sprite->aperture, finer + 1, along, across), vsplat(level - (float)finer));
}

static float picture_level(const Sprite *sprite) {
    float narrower_side = 2 * fabsf(sprite->radius) / max_float(sprite->aperture->squeeze, 1);
    return clamp_float(log2f(APERTURE_PICTURE_SIZE / narrower_side) - 0.5f, 0, APERTURE_PICTURE_LEVELS - 1);
}

VECTOR_INLINE vfloat rim_profile(float rim, vfloat gauge) {
    vfloat square = vmin(gauge * gauge, vsplat(1));
    return rim < 0 ? 1 + rim * square : 1 - rim * (1 - DIMMEST_CENTRE) * (1 - square * square * square);
}

void SIMD(sprite_row)(const Sprite *sprite, float x, float y, int count, float *weights) {
    const Aperture *aperture = sprite->aperture;
    bool has_picture = aperture->picture.pixels;
    float level = has_picture ? picture_level(sprite) : 0, outer = has_picture ? aperture->picture_extent : 1;
    float step = aperture->squeeze / sprite->radius;
    vfloat down = vsplat(y / sprite->radius);
    // Most of a large, evenly lit shape lies well inside or outside its outline.
    bool is_even = !has_picture && aperture->cats_eye == 0 && aperture->rim == 0;
    float ramp = max_float(aperture->squeeze, 1) / fabsf(sprite->radius);
    float inside = max_float((sprite->apothem > 0 ? sprite->apothem : 1) - ramp, 0), outside = 1 + 2 * ramp;
    for (int index = 0; index < round_up(count, SIMD_MOST_LANES); index += LANES) {
        vfloat offset = vlanes() + (x + (float)index), across = offset * step;
        vfloat squared = across * across + down * down;
        if (is_even && !vany((squared >= inside * inside) & (squared <= outside * outside))) {
            vstore(weights + index, vkeep(squared < inside * inside, vsplat(sprite->gain)));
            continue;
        }
        Gauge gauge = circle_gauge(across, down);
        if (sprite->apothem > 0)
            gauge = blade_gauge(sprite, across, down, gauge);
        vfloat weight = has_picture ? read_picture(sprite, level, across, down) : coverage(sprite, gauge, 1);
        if (aperture->cats_eye > 0) {
            vfloat open =
                coverage(sprite, circle_gauge(across - sprite->barrel[0], down - sprite->barrel[1]), outer);
            weight = has_picture ? weight * open : vmin(weight, open);
        }
        if (aperture->rim != 0)
            weight *= rim_profile(aperture->rim, gauge.value / outer);
        vstore(weights + index, vkeep(vabs(offset) < (float)sprite->reach_x + 1, weight * sprite->gain));
    }
}
