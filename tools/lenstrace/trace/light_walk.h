// Picks one of many lights, in proportion to what it may give a point, by walking down their tree (after
// Conty Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018).
#pragma once

#include "lanes.h"
#include "light_tree.h"

// Points that receive light, with a sketch of their BRDF, so that a light is picked where it has a highlight.
typedef struct {
    Real3 position, normal, view;
    vfloat diffuse, glossy; // the lobes' weights
    vfloat alpha_squared;   // the glossy lobe's width
} Receivers;

VECTOR_INLINE void receivers_set_lobes(Receivers *receivers, vfloat diffuse, vfloat specular, vfloat alpha,
                                       vfloat cos_view) {
    // The floors keep every light that may matter within reach: a surface finds sharper highlights by itself.
    receivers->diffuse = vmax(diffuse, specular * 0.02f);
    receivers->glossy = specular * (PI / 4) / vmax(cos_view, vsplat(0.1f));
    receivers->alpha_squared = vmax(alpha * alpha, vsplat(1e-3f));
}

// Each lane's light, and the *chance of it, which is 0 when the walk ends where no light reaches.
vint SIMD(light_tree_pick)(const LightTree *tree, vint active, const Receivers *receivers, vfloat u,
                           vfloat *chance);
vfloat SIMD(light_tree_chance)(const LightTree *tree, vint active, const Receivers *receivers, vint light);
