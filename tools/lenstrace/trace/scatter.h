// What surfaces do to light, in each lane. Directions point away from the surface, in the frame whose Z is
// the normal on the viewer's side.
#pragma once

#include "light_walk.h"
#include "rays.h"
#include "shading/brdf.h"

// Materials at their hits, each seen from one direction.
typedef struct {
    Gloss gloss;
    Real3 view, diffuse_color, head_on;
    vfloat glossy_chance; // that a sample follows the specular lobe
    vfloat index_ratio;   // of glass: the far side's index over the viewer's
    vint is_glossy, is_glass;
    vint is_sharp; // a mirror or glass: only one or two directions matter, so lights cannot be sampled
} Scatterers;

typedef struct {
    Real3 direction;
    Real3 weight;   // BRDF * cosine / density; 0 ends the path
    vfloat density; // per steradian; infinite when sharp
} Bounces;

// Also sets the lobes of `receivers`.
void SIMD(scatterers_prepare)(Scatterers *scatterers, const Hits *hits, Real3 view, Receivers *receivers);
// BRDF * cosine toward `light`, and the density with which scatterers_sample goes there. Not for sharp ones.
Real3 SIMD(scatterers_evaluate)(const Scatterers *scatterers, Real3 light, vfloat *density);
Bounces SIMD(scatterers_sample)(const Scatterers *scatterers, vfloat u, vfloat v);
