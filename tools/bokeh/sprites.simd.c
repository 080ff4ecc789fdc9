#include "sprites.h"

#include "simd/vector.h"

// Each point of a sprite is light that came through one point of the lens. A surface of radius r stands in
// that ray's way if it is seen at the highlight's place plus the point's offset times 1 - r / radius.
VECTOR_INLINE vfloat radius_along_ray(const Highlight *highlight, const Plane *radii, vfloat x, float y,
                                      vfloat radius) {
    vfloat progress = 1 - radius * (1 / highlight->radius);
    vint column = vto_int(vclamp(highlight->x + 0.5f + x * progress, 0, (float)radii->width - 1));
    int top = clamp_int((int)highlight->y, 0, radii->height - 1); // keeps the indices small
    vint row = vto_int(vclamp(highlight->y + 0.5f + y * progress, 0, (float)radii->height - 1)) - top;
    return vgather(plane_row(radii, top), row * (int)radii->stride + column);
}

// Looks where each listed occluder would be, then checks whatever it finds there at its own radius.
VECTOR_INLINE vint is_blocked(const Highlight *highlight, const Plane *radii, vfloat x, float y) {
    vint blocked = {0};
    for (int index = 0; index < highlight->occluder_count; index++) {
        vfloat found = radius_along_ray(highlight, radii, x, y, vsplat(highlight->occluders[index]));
        vint is_nearer = found < occluder_limit(highlight);
        if (!vany(is_nearer & ~blocked))
            continue;
        vfloat miss = vabs(radius_along_ray(highlight, radii, x, y, found) - found);
        blocked |= is_nearer & (miss < 1 + 0.15f * (highlight->radius - found));
    }
    return blocked;
}

void SIMD(draw_highlight)(const Highlight *highlight, const Plane *radii, const ResultRows *result) {
    enum { PIECE = 256 };
    const Sprite *sprite = &highlight->sprite;
    int top = max_int((int)highlight->y - sprite->reach_y, result->top),
        bottom = min_int((int)ceilf(highlight->y) + sprite->reach_y + 1, result->end);
    int left = max_int((int)highlight->x - sprite->reach_x, 0) / LANES * LANES,
        right = min_int((int)ceilf(highlight->x) + sprite->reach_x + 1, result->width);
    for (int y = top; y < bottom; y++)
        for (int first = left; first < right; first += PIECE) {
            float weights[PIECE], across = (float)first - highlight->x, down = (float)y - highlight->y;
            int count = min_int(PIECE, right - first);
            SIMD(sprite_row)(sprite, across, down, count, weights);
            for (int x = 0; x < count; x += LANES) {
                vfloat weight = vload(weights + x);
                if (!vany(weight > 0))
                    continue;
                weight = vkeep(~is_blocked(highlight, radii, vlanes() + (across + (float)x), down), weight);
                UNROLLED_FOR (int plane = 0; plane < 3; plane++) {
                    float *to = result_row(result, plane, y) + first + x;
                    vstore(to, vload(to) + weight * highlight->color[plane]);
                }
            }
        }
}
