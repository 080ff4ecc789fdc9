// Where a patch lies at one moment.
#pragma once

#include "patches.h"

// Takes a point to (x, y).
typedef struct {
    Affine x, y;
} Map;

static inline Map map_at(const Patch *patch, float time) {
    Affine axes[2];
    for (int axis = 0; axis < 2; axis++) {
        Affine velocity = patch->paths[VELOCITY_X + axis], bend = patch->paths[BEND_X + axis];
        axes[axis] = (Affine){(velocity.value + bend.value * time) * time,
                              (float)!axis + (velocity.across + bend.across * time) * time,
                              (float)axis + (velocity.down + bend.down * time) * time};
    }
    return (Map){axes[0], axes[1]};
}

// False if the patch has turned its back.
static inline bool invert(Map map, Map *inverse) {
    float determinant = map.x.across * map.y.down - map.x.down * map.y.across;
    if (!(determinant > 0.02f))
        return false;
    Affine x = {0, map.y.down / determinant, -map.x.down / determinant},
           y = {0, -map.y.across / determinant, map.x.across / determinant};
    x.value = -affine_at(x, map.x.value, map.y.value);
    y.value = -affine_at(y, map.x.value, map.y.value);
    *inverse = (Map){x, y};
    return true;
}

// Around where the centres of the box's pixels go.
static inline Box mapped_box(Map map, Box box) {
    const float limit = 4 * LIMIT_SIDE;
    int ends[2][2];
    for (int axis = 0; axis < 2; axis++) {
        Affine affine = axis ? map.y : map.x;
        float corner = affine_at(affine, (float)box.x, (float)box.y),
              across = affine.across * (float)(box.width - 1), down = affine.down * (float)(box.height - 1);
        ends[axis][0] =
            (int)floorf(clamp_float(corner + min_float(across, 0) + min_float(down, 0), -limit, limit));
        ends[axis][1] =
            (int)ceilf(clamp_float(corner + max_float(across, 0) + max_float(down, 0), -limit, limit));
    }
    return (Box){ends[0][0], ends[1][0], ends[0][1] - ends[0][0] + 1, ends[1][1] - ends[1][0] + 1};
}

static inline float time_of(Shutter shutter, int moment, int count) {
    return mix_float(shutter.open, shutter.close, ((float)moment + 0.5f) / (float)count);
}

static inline Box moved(Box box, int right, int down) {
    return (Box){box.x + right, box.y + down, box.width, box.height};
}
