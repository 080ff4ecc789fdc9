// One layer's light, between dividing by the albedo and multiplying by it again.
#pragma once

#include "gbuffer.h"

// Colour over albedo.
typedef struct {
    Plane rgb[3];
    Plane variance; // of one component of `rgb`
} Light;

static inline Light light_new(const GBuffer *gbuffer) {
    Light light = {.variance = gbuffer_plane(gbuffer)};
    gbuffer_planes(gbuffer, light.rgb, 3);
    return light;
}

static inline void light_free(Light *light) {
    planes_free(light->rgb, 3);
    plane_free(&light->variance);
}

// These add a layer to a sum over layers, whose planes the first layer makes. Sky is never filtered.
SIMD_KERNEL(void, light_modulate, (const GBuffer *gbuffer, int layer, const Light *light, Plane color[3]));
SIMD_KERNEL(void, light_add_variance,
            (const GBuffer *gbuffer, int layer, const Light *light, Plane *variance));
