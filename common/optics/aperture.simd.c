#include "optics/aperture_shape.h"

void SIMD(sprite_row)(const Sprite *sprite, float x, float y, int count, float *weights) {
    SpriteShape shape = sprite_shape(sprite);
    for (int index = 0; index < round_up(count, SIMD_MOST_LANES); index += LANES)
        vstore(weights + index, sprite_weights(&shape, vlanes() + (x + (float)index), vsplat(y)));
}
