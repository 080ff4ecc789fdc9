// From light back to colour, one layer at a time.
#include "geometry.h"
#include "light.h"

void SIMD(light_modulate)(const GBuffer *gbuffer, int layer, const Light *light, Plane color[3]) {
    const LightLayer *own = &gbuffer->layers[layer];
    if (layer == 0)
        gbuffer_planes(gbuffer, color, 3);
#pragma omp parallel for if (gbuffer_is_large(gbuffer))
    for (int y = 0; y < gbuffer->height; y++) {
        for (int x = 0; x < gbuffer->width; x += LANES) {
            ptrdiff_t at = y * gbuffer->surface.stride + x;
            vcolor sum = rgb_multiply(rgb_load(light->rgb, at), albedo_unpack(word_load(&own->albedo, at)));
            vint sky = sky_at(gbuffer, at);
            if (vany(sky))
                sum = rgb_select(sky, color_unpack(word_load(&own->color, at)), sum);
            if (layer)
                sum = rgb_add(sum, rgb_load(color, at));
            else if (gbuffer->emission.pixels)
                sum = rgb_add(sum, color_unpack(word_load(&gbuffer->emission, at)));
            rgb_store(color, at, sum);
        }
        extend_row(color, 3, y);
    }
}

void SIMD(light_add_variance)(const GBuffer *gbuffer, int layer, const Light *light, Plane *variance) {
    if (layer == 0)
        *variance = plane_filled(gbuffer->width, gbuffer->height, BORDER, 0);
#pragma omp parallel for if (gbuffer_is_large(gbuffer))
    for (int y = 0; y < gbuffer->height; y++)
        for (int x = 0; x < gbuffer->width; x += LANES) {
            ptrdiff_t at = y * variance->stride + x;
            vfloat gain = rgb_square(albedo_unpack(word_load(&gbuffer->layers[layer].albedo, at))) / 3;
            vstore(variance->pixels + at,
                   vload(variance->pixels + at) + gain * vload(light->variance.pixels + at));
        }
}
