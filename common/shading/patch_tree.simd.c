#include "shading/patch_tree.h"

#include "shading/environment_vector.h"

enum { SUM_AREA = 4, SUM_BRIGHTNESS, SUM_X, SUM_Y, SUM_Z, SUM_COUNT }; // after the four channels

VECTOR_INLINE void sum_columns(const Environment *map, int face, int x, int top, int bottom,
                               vfloat sums[SUM_COUNT]) {
    UNROLLED_FOR (int index = 0; index < SUM_COUNT; index++)
        sums[index] = vsplat(0);
    for (int y = top; y < bottom; y++) {
        MapPosition at = {vlanes() + (float)x, vsplat((float)y)};
        vfloat channels[4], area = environment_solid_angle(map->shape, at);
        texels_to_channels(environment_row(map, face * shape_face_height(map->shape) + y) + x, channels);
        Real3 direction = environment_direction(map->shape, face, at);
        vfloat brightness = area * (vabs(channels[0]) + vabs(channels[1]) + vabs(channels[2]) + PATCH_GLOW);
        UNROLLED_FOR (int index = 0; index < 4; index++)
            sums[index] += area * channels[index];
        sums[SUM_AREA] += area;
        sums[SUM_BRIGHTNESS] += brightness;
        sums[SUM_X] += brightness * direction.x;
        sums[SUM_Y] += brightness * direction.y;
        sums[SUM_Z] += brightness * direction.z;
    }
}

static Patch leaf_of(const float sums[SUM_COUNT]) {
    if (sums[SUM_BRIGHTNESS] == 0)
        return (Patch){0};
    Vector3 mean = vector3_scale(vector3(sums[SUM_X], sums[SUM_Y], sums[SUM_Z]), 1 / sums[SUM_BRIGHTNESS]);
    return (Patch){{sums[0], sums[1], sums[2], sums[3]},
                   sums[SUM_AREA],
                   vector3_normalize(mean),
                   sqrtf(sums[SUM_AREA] / 2)};
}

void SIMD(patch_leaves)(const Environment *map, int face, int y, int block, Patch *leaves) {
    int width = map->shape.width, bottom = min_int((y + 1) * block, shape_face_height(map->shape)),
        gathered = 0;
    float sums[SUM_COUNT] = {0};
    for (int x = 0; x < width; x += LANES) {
        vfloat columns[SUM_COUNT];
        sum_columns(map, face, x, y * block, bottom, columns);
        for (int lane = 0; lane < min_int(LANES, width - x); lane++) {
            UNROLLED_FOR (int index = 0; index < SUM_COUNT; index++)
                sums[index] += columns[index][lane];
            if (++gathered < block && x + lane < width - 1)
                continue;
            *leaves++ = leaf_of(sums);
            memset(sums, 0, sizeof sums);
            gathered = 0;
        }
    }
}
