#include "optics/aperture_shape.h"

void SIMD(sprite_row)(const Sprite *sprite, float x, float y, int count, float *weights) {
    SpriteShape shape = sprite_shape(sprite);
    for (int index = 0; index < round_up(count, SIMD_MOST_LANES); index += LANES)
        vstore(weights + index, sprite_weights(&shape, vlanes() + (x + (float)index), vsplat(y)));
}

float SIMD(sprite_total)(const Sprite *sprite) {
    SpriteShape shape = sprite_shape(sprite);
    vfloat total = {0};
    for (int x = -sprite->reach_x; x <= sprite->reach_x; x += LANES) {
        vfloat column = {0};
        for (int y = -sprite->reach_y; y <= sprite->reach_y; y++)
            column += sprite_weights(&shape, vlanes() + (float)x, vsplat((float)y));
        total += column;
    }
    return vsum(total);
}
