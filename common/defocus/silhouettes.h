// Where one surface ends in front of another.
#pragma once

#include "defocus/scene.h"

// The radii of row y, but pixels that hold some of a nearer neighbour's colour get that neighbour's.
SIMD_KERNEL(void, outline_radius_row, (const DefocusScene *scene, int y, float *radii));

// The difference of radii that makes a silhouette: some pixels, and a part of the radius. Less than this
// changes too little to be worth a surface.
#define SILHOUETTE_PIXELS 1.0f
#define SILHOUETTE_SHARE 0.05f

enum { ENCLOSED_REACH = 3 }; // that goes with ENCLOSED_RADIUS
#define ENCLOSED_RADIUS 2.5f
#define SLIGHT_GAP 0.002f // of a pixel, which is not worth asking whether it is enclosed

static inline float silhouette_step(float radius) {
    return SILHOUETTE_PIXELS + SILHOUETTE_SHARE * fabsf(radius);
}

static inline float pixel_brightness(const Plane color[3], ptrdiff_t at) {
    return fabsf(color[0].pixels[at]) + fabsf(color[1].pixels[at]) + fabsf(color[2].pixels[at]);
}

// Three taps with the variance of a small disc damp detail of one pixel far less than the disc does, and hair
// is such detail. This is the radius whose taps damp it alike, 1 - 2 J1(pi r) / (pi r), to within 2%.
static inline float hair_radius(float radius) {
    float smallness = 1 - radius * radius * (1 / 2.25f);
    return smallness > 0 ? radius * sqrtf(1 + 1.47f * smallness * sqrtf(smallness)) : radius;
}

#ifdef SIMD_TARGET
#include "simd/vector.h"

VECTOR_INLINE vfloat silhouette_jump(vfloat radius) {
    return SILHOUETTE_PIXELS + SILHOUETTE_SHARE * vabs(radius);
}

// Picks those of `lanes` around which no ray can get past what is there, so that a gap which uneven radii
// leave is no view of the distance. That holds if all radii within some reach are smaller than the reach, and
// none lies past ENCLOSED_RADIUS. `last` is that radius in the plane's units.
VECTOR_INLINE vint enclosed_among(vint lanes, const float *centre, ptrdiff_t stride, float last,
                                  int most_reach) {
    vfloat least = vload(centre), greatest = least;
    float per_pixel = last / ENCLOSED_REACH;
    vint enclosed = {0};
    for (int reach = 1; reach <= most_reach && vany(lanes & ~enclosed & (greatest <= last) &
                                                    (-least <= per_pixel * (float)most_reach));
         reach++) {
        for (int along = -reach; along < reach; along++) {
            ptrdiff_t step = along - reach * stride, turned = reach + along * stride;
            vfloat sides[4] = {vload(centre + step), vload(centre - step), vload(centre + turned),
                               vload(centre - turned)};
            least = vmin(least, vmin(vmin(sides[0], sides[1]), vmin(sides[2], sides[3])));
            greatest = vmax(greatest, vmax(vmax(sides[0], sides[1]), vmax(sides[2], sides[3])));
        }
        enclosed |= (greatest <= last) & (vmax(greatest, -least) <= per_pixel * (float)reach);
    }
    return lanes & enclosed;
}

VECTOR_INLINE vfloat brightness_of(const vfloat color[4]) {
    return vabs(color[0]) + vabs(color[1]) + vabs(color[2]);
}
#endif
