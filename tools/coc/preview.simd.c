#include "preview.h"

#include "simd/vector.h"

#define SHARP_RADIUS 0.5f // the blur stays within its own pixel

void SIMD(tint_zones)(const float *radius, int count, float *const color[4]) {
    for (int x = 0; x < count; x += LANES) {
        vfloat mean = vclamp((vload(color[0] + x) + vload(color[1] + x) + vload(color[2] + x)) / 3, 0, 1e4f);
        // Compressed and lifted, so that the zones show in black and in glare alike.
        vfloat shade = 0.08f + 0.8f * mean / (mean + 0.5f), size = vload(radius + x);
        vint zones[3] = {size <= -SHARP_RADIUS, vabs(size) < SHARP_RADIUS, size >= SHARP_RADIUS};
        UNROLLED_FOR (int slot = 0; slot < 3; slot++)
            vstore(color[slot] + x, vselect(zones[slot], shade, shade * 0.2f));
        vstore(color[3] + x, vsplat(1));
    }
}
