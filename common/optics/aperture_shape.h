// Draws the aperture, for *.simd.c files. Points are in radii, with the squeeze undone, so the shape lies in
// the unit disc.
#pragma once

#include <math.h>

#include "base/numbers.h"
#include "optics/aperture.h"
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
VECTOR_INLINE vfloat outline_ramp(const Sprite *sprite, Gauge gauge, float edge) {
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

VECTOR_INLINE float picture_level(const Sprite *sprite) {
    float narrower_side = 2 * fabsf(sprite->radius) / max_float(sprite->aperture->squeeze, 1);
    return clamp_float(log2f(APERTURE_PICTURE_SIZE / narrower_side) - 0.5f, 0, APERTURE_PICTURE_LEVELS - 1);
}

VECTOR_INLINE vfloat rim_profile(float rim, vfloat gauge) {
    vfloat square = vmin(gauge * gauge, vsplat(1));
    return rim < 0 ? 1 + rim * square : 1 - rim * (1 - DIMMEST_CENTRE) * (1 - square * square * square);
}

// What is the same for all of a sprite's pixels.
typedef struct {
    const Sprite *sprite;
    bool is_disc, is_even;
    float to_across, to_down; // from pixels to radii
    float inside, outside;    // squared distances, between which the outline lies
    float level, outer;       // of a picture
} SpriteShape;

VECTOR_INLINE SpriteShape sprite_shape(const Sprite *sprite) {
    const Aperture *aperture = sprite->aperture;
    bool has_picture = aperture->picture.pixels,
         is_even = !has_picture && aperture->cats_eye == 0 && aperture->rim == 0;
    float to_down = 1 / sprite->radius, ramp = max_float(aperture->squeeze, 1) * fabsf(to_down);
    float inside = max_float((sprite->apothem > 0 ? sprite->apothem : 1) - ramp, 0), outside = 1 + 2 * ramp;
    return (SpriteShape){sprite,
                         is_even && !(sprite->apothem > 0) && aperture->squeeze == 1,
                         is_even,
                         aperture->squeeze * to_down,
                         to_down,
                         inside * inside,
                         outside * outside,
                         has_picture ? picture_level(sprite) : 0,
                         has_picture ? aperture->picture_extent : 1};
}

// How far the shape reaches up and down at most, at this many pixels or more to its side.
VECTOR_INLINE float sprite_height(const SpriteShape *shape, float x) {
    const Sprite *sprite = shape->sprite;
    float most = (float)sprite->reach_y + 0.999f, across = x * shape->to_across;
    if (sprite->aperture->picture.pixels)
        return most;
    return min_float(sqrtf(max_float(shape->outside - across * across, 0)) * fabsf(sprite->radius), most);
}

// The antialiased weights at these offsets from the centre, in pixels, Y down.
VECTOR_INLINE vfloat sprite_weights(const SpriteShape *shape, vfloat x, vfloat y) {
    const Sprite *sprite = shape->sprite;
    const Aperture *aperture = sprite->aperture;
    if (shape->is_disc)
        return vclamp(fabsf(sprite->radius) + 0.5f - vsqrt(x * x + y * y), 0, 1) * sprite->gain;
    vfloat across = x * shape->to_across, down = y * shape->to_down, squared = across * across + down * down;
    // Most of a large, evenly lit shape lies well inside or outside its outline.
    if (shape->is_even && !vany((squared >= shape->inside) & (squared <= shape->outside)))
        return vkeep(squared < shape->inside, vsplat(sprite->gain));
    bool has_picture = aperture->picture.pixels;
    Gauge gauge = circle_gauge(across, down);
    if (sprite->apothem > 0)
        gauge = blade_gauge(sprite, across, down, gauge);
    vfloat weight =
        has_picture ? read_picture(sprite, shape->level, across, down) : outline_ramp(sprite, gauge, 1);
    if (aperture->cats_eye > 0) {
        vfloat open = outline_ramp(sprite, circle_gauge(across - sprite->barrel[0], down - sprite->barrel[1]),
                                   shape->outer);
        weight = has_picture ? weight * open : vmin(weight, open);
    }
    if (aperture->rim != 0)
        weight *= rim_profile(aperture->rim, gauge.value / shape->outer);
    return vkeep(vabs(x) < (float)sprite->reach_x + 1, weight * sprite->gain);
}
