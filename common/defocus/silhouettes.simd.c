#include "defocus/silhouettes.h"

#define GLARE 16.0f       // times as bright as its surroundings
#define LEAST_SHARE 0.08f // of a pixel's colour that must be the nearer surface's

// Takes each pixel as a mix of its two neighbours at +offset and -offset. Gives the nearer one's radius where
// enough of the colour is that one's.
VECTOR_INLINE vfloat claim(const DefocusScene *scene, ptrdiff_t at, ptrdiff_t offset, vfloat own) {
    vfloat first = vload(scene->radius.pixels + at + offset),
           second = vload(scene->radius.pixels + at - offset);
    vfloat along = {0}, contrast = {0}, nearer = vmin(first, second);
    UNROLLED_FOR (int index = 0; index < 3; index++) {
        const float *color = scene->color[index].pixels + at;
        vfloat from = vload(color - offset), step = vload(color + offset) - from;
        along += (vload(color) - from) * step;
        contrast += step * step;
    }
    along = vselect(first < second, along, contrast - along);
    return vselect(along > contrast * LEAST_SHARE, nearer, own);
}

VECTOR_INLINE vfloat brightness(const DefocusScene *scene, ptrdiff_t at) {
    return vload(scene->color[0].pixels + at) + vload(scene->color[1].pixels + at) +
           vload(scene->color[2].pixels + at);
}

// A highlight shows even in the pixels that hold a hundredth of it. Gives the radius of a neighbour that
// far outshines the pixel, where the pixel in turn outshines the neighbour opposite.
VECTOR_INLINE vfloat claim_glare(const DefocusScene *scene, ptrdiff_t at, ptrdiff_t offset, vfloat light,
                                 vfloat own) {
    vfloat first = brightness(scene, at + offset), second = brightness(scene, at - offset),
           dimmer = vmin(first, second);
    vint glares =
        (vmax(first, second) > GLARE * dimmer) & (light > dimmer * 1.25f) & (light < vmax(first, second));
    vfloat radius = vselect(first > second, vload(scene->radius.pixels + at + offset),
                            vload(scene->radius.pixels + at - offset));
    return vselect(glares, radius, own);
}

void SIMD(outline_radius_row)(const DefocusScene *scene, int y, float *radii) {
    ptrdiff_t stride = scene->radius.stride;
    const ptrdiff_t offsets[] = {1, stride, stride + 1, stride - 1, 2, 2 * stride};
    for (int x = 0; x < round_up(scene->radius.width, SIMD_MOST_LANES); x += LANES) {
        ptrdiff_t at = y * stride + x;
        const float *from = scene->radius.pixels + at;
        vfloat own = vload(from), nearest = own, bar = own - silhouette_jump(own);
        UNROLLED_FOR (int index = 0; index < COUNT_OF(offsets); index++)
            nearest = vmin(nearest, vmin(vload(from + offsets[index]), vload(from - offsets[index])));
        if (vany(nearest < bar)) {
            nearest = vmin(claim(scene, at, 1, own), claim(scene, at, stride, own));
            vfloat light = brightness(scene, at);
            UNROLLED_FOR (int index = 0; index < COUNT_OF(offsets); index++)
                nearest = vmin(nearest, claim_glare(scene, at, offsets[index], light, own));
        }
        vstore(radii + x, vselect(nearest < bar, nearest, own));
    }
}
