#include "optics/aperture.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/numbers.h"

// Larger sprites take their gain from one of this radius, whose rim is already a small part of its area.
#define MEASURED_RADIUS 16.0f
// A sprite this large has no antialiased rim to speak of.
#define SHARP_RADIUS 65536.0f

enum { MOST_TRIES = 4096 }; // finds a picture that is one part in 500 open nearly every time

static bool has_blades(const Aperture *aperture) {
    return aperture->blades > 0 && aperture->roundness < 1;
}

static bool is_evenly_lit(const Aperture *aperture) {
    return !aperture->picture.pixels && aperture->cats_eye == 0 && aperture->rim == 0;
}

bool aperture_is_round(const Aperture *aperture) {
    return is_evenly_lit(aperture) && !has_blades(aperture);
}

static float outer_radius(const Aperture *aperture) {
    return aperture->picture.pixels ? aperture->picture_extent : 1;
}

float aperture_extent(const Aperture *aperture) {
    return outer_radius(aperture) * max_float(1, 1 / aperture->squeeze);
}

Sprite aperture_stencil(const Aperture *aperture, float radius, float off_axis_x, float off_axis_y) {
    Sprite sprite = {aperture, radius, .gain = 1, .off_axis_x = off_axis_x, .off_axis_y = off_axis_y};
    // Antialiasing reaches half a pixel past a side, a whole one past a triangle's corner, and further
    // where a picture is filtered.
    float fringe = aperture->picture.pixels ? 3 : has_blades(aperture) ? 1 : 0.5f;
    float height = fabsf(radius) * outer_radius(aperture);
    sprite.reach_x = (int)(height / aperture->squeeze + fringe);
    sprite.reach_y = (int)(height + fringe);
    sprite.axis[0] = cosf(aperture->rotation);
    sprite.axis[1] = -sinf(aperture->rotation);
    if (has_blades(aperture)) {
        float half_turn = PI / (float)aperture->blades, sine = sinf(half_turn);
        sprite.apothem = cosf(half_turn);
        sprite.blade_turn[0] = 1 - 2 * sine * sine;
        sprite.blade_turn[1] = 2 * sine * sprite.apothem;
    }
    // Overscan is cut no further than the corners are.
    float shift = aperture->cats_eye * outer_radius(aperture) /
                  max_float(sqrtf(off_axis_x * off_axis_x + off_axis_y * off_axis_y), 1);
    sprite.barrel[0] = -off_axis_x * shift;
    sprite.barrel[1] = -off_axis_y * shift;
    return sprite;
}

Sprite aperture_sprite_like(const Sprite *like, const Aperture *aperture, float radius, float off_axis_x,
                            float off_axis_y) {
    Sprite sprite = aperture_stencil(aperture, radius, off_axis_x, off_axis_y);
    float largest = MEASURED_RADIUS * max_float(aperture->squeeze, 1),
          measured_radius = min_float(fabsf(radius), largest);
    bool is_known = like && aperture->cats_eye == 0 && like->radius * radius > 0 &&
                    min_float(fabsf(like->radius), largest) == measured_radius;
    Sprite measured = aperture_stencil(aperture, copysignf(measured_radius, radius), off_axis_x, off_axis_y);
    sprite.measured_weight = is_known ? like->measured_weight : SIMD(sprite_total)(&measured);
    float scale = radius / measured_radius, total = sprite.measured_weight * scale * scale;
    sprite.gain = total > 0 ? 1 / total : 0;
    return sprite;
}

Sprite aperture_sprite(const Aperture *aperture, float radius, float off_axis_x, float off_axis_y) {
    return aperture_sprite_like(NULL, aperture, radius, off_axis_x, off_axis_y);
}

// Shirley and Chiu, "A Low Distortion Map Between Disk and Square" (1997). Straight blades spread each
// sector of the disc along one side, which keeps areas in proportion.
static void concentric_point(const Aperture *aperture, float u, float v, float point[2]) {
    float a = 2 * u - 1, b = 2 * v - 1, distance = max_float(fabsf(a), fabsf(b)), angle = 0;
    if (fabsf(a) > fabsf(b))
        angle = PI / 4 * b / a + (a < 0 ? PI : 0);
    else if (b != 0)
        angle = PI / 2 - PI / 4 * a / b + (b < 0 ? PI : 0);
    float along = distance, across = 0;
    if (aperture->blades > 0 && aperture->roundness == 0) {
        float sector = 2 * PI / (float)aperture->blades, side = roundf(angle / sector);
        along = distance * cosf(sector / 2);
        across = distance * sinf(sector / 2) * 2 * (angle / sector - side);
        angle = side * sector - aperture->rotation;
    }
    point[0] = along * cosf(angle) - across * sinf(angle);
    point[1] = along * sinf(angle) + across * cosf(angle);
}

static float next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U; // SplitMix64
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (float)(bits >> 40) * 0x1p-24f;
}

// Shapes that no simple map covers are sampled by rejection: the caller's stratified point is tried
// first, then points hashed from it.
float aperture_sample(const Aperture *aperture, float u, float v, float off_axis_x, float off_axis_y,
                      float point[2]) {
    bool is_mapped = is_evenly_lit(aperture) && (!has_blades(aperture) || aperture->roundness == 0);
    uint64_t state;
    memcpy(&state, (float[2]){u, v}, sizeof state);
    Sprite stencil =
        is_mapped ? (Sprite){0} : aperture_stencil(aperture, SHARP_RADIUS, off_axis_x, off_axis_y);
    for (int attempt = 0; attempt < MOST_TRIES; attempt++) {
        concentric_point(aperture, u, v, point);
        point[0] *= outer_radius(aperture) / aperture->squeeze;
        point[1] *= outer_radius(aperture);
        if (is_mapped)
            return 1;
        float transmission[SIMD_MOST_LANES];
        SIMD(sprite_row)(&stencil, point[0] * SHARP_RADIUS, point[1] * SHARP_RADIUS, 1, transmission);
        if (next_random(&state) < transmission[0])
            return 1;
        u = next_random(&state);
        v = next_random(&state);
    }
    return 0;
}
