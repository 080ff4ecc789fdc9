#include "defocus/highlights.h"

#include "defocus/silhouettes.h"

VECTOR_INLINE vfloat brightness_at(const DefocusScene *scene, ptrdiff_t at) {
    vfloat color[4];
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        color[channel] = vload(scene->color[channel].pixels + at);
    return brightness_of(color);
}

VECTOR_INLINE vint has_silhouette(const DefocusScene *scene, ptrdiff_t centre) {
    vfloat least = vsplat(INFINITY), greatest = -least;
    for (int y = -3; y <= 3; y++) {
        UNROLLED_FOR (int x = -3; x <= 3; x++) {
            vfloat radius = vload(scene->radius.pixels + centre + y * scene->radius.stride + x);
            least = vmin(least, radius);
            greatest = vmax(greatest, radius);
        }
    }
    return greatest - least > silhouette_jump(least);
}

// In a square of nine pixels, row by row.
VECTOR_INLINE ptrdiff_t neighbour_offset(int index, ptrdiff_t stride) {
    return (index / 3 - 1) * stride + index % 3 - 1;
}

int SIMD(find_light_peaks)(const DefocusScene *scene, int y, int *columns) {
    enum { MOST_LIT_SIDES = 2 }; // of eight: a light may lie beside something bright
    ptrdiff_t stride = scene->radius.stride;
    int count = 0;
    for (int x = 0; x < scene->radius.width; x += LANES) {
        ptrdiff_t at = y * stride + x;
        vfloat own = brightness_at(scene, at), dim = own * (1 / HIGHLIGHT_CONTRAST);
        vint peak = vmin(brightness_at(scene, at - HIGHLIGHT_REACH),
                         brightness_at(scene, at + HIGHLIGHT_REACH)) < dim,
             lit = {0};
        if (!vany(peak))
            continue;
        UNROLLED_FOR (int index = 1; index < 9; index += 2)
            lit -= brightness_at(scene, at + neighbour_offset(index, stride) * HIGHLIGHT_REACH) >= dim;
        if (!vany(peak & (lit <= MOST_LIT_SIDES)))
            continue;
        UNROLLED_FOR (int index = 0; index < 9; index++) {
            vfloat next = brightness_at(scene, at + neighbour_offset(index, stride));
            peak &= index < 4 ? own > next : own >= next;
        }
        if (!vany(peak & (lit <= MOST_LIT_SIDES)))
            continue;
        UNROLLED_FOR (int index = 0; index < 9; index += 2)
            if (index != 4)
                lit -=
                    brightness_at(scene, at + neighbour_offset(index, stride) * (HIGHLIGHT_REACH - 1)) >= dim;
        peak &= (lit <= MOST_LIT_SIDES) & (vlanes_int() < scene->radius.width - x);
        for (unsigned lanes = vany(peak) ? vbits(peak & has_silhouette(scene, at)) : 0; lanes;
             lanes &= lanes - 1)
            columns[count++] = x + __builtin_ctz(lanes);
    }
    return count;
}
