// Environment lookups for a vector of directions, for *.simd.c files only.
#pragma once

#include "shading/environment.h"

// The four channels of LANES consecutive texels.
VECTOR_INLINE void texels_to_channels(const Texel *texels, vfloat channels[4]) {
    vfloat packed[4];
    UNROLLED_FOR (int index = 0; index < 4; index++)
        packed[index] = vload(texels + index * LANES / 4);
    vfloat even_low = veven(packed[0], packed[1]), even_high = veven(packed[2], packed[3]);
    vfloat odd_low = vodd(packed[0], packed[1]), odd_high = vodd(packed[2], packed[3]);
    channels[0] = veven(even_low, even_high);
    channels[1] = veven(odd_low, odd_high);
    channels[2] = vodd(even_low, even_high);
    channels[3] = vodd(odd_low, odd_high);
}

// Where a vector of lookups falls, spilled so that each lane can be read alone.
typedef struct {
    int x[LANES], y[LANES];
    float right[LANES], down[LANES];
} Lookups;

VECTOR_INLINE void lookups_at(Lookups *lookups, MapPosition at) {
    vint x = vto_int(at.x), y = vto_int(at.y);
    memcpy(lookups->x, &x, sizeof x);
    memcpy(lookups->y, &y, sizeof y);
    vstore(lookups->right, at.x - vfrom_int(x));
    vstore(lookups->down, at.y - vfrom_int(y));
}

VECTOR_INLINE Texel lookups_texel(const Lookups *lookups, const Environment *map, int lane) {
    return texel_bilinear(environment_row(map, lookups->y[lane]) + lookups->x[lane], map->shape.width,
                          lookups->right[lane], lookups->down[lane]);
}

// R, G, B and A in a vector of unit directions.
VECTOR_INLINE void environment_lookups(const Environment *map, Real3 direction, vfloat channels[4]) {
    Lookups lookups;
    lookups_at(&lookups, environment_position(map->shape, direction));
    Texel texels[LANES];
    for (int lane = 0; lane < LANES; lane++)
        texels[lane] = lookups_texel(&lookups, map, lane);
    texels_to_channels(texels, channels);
}
