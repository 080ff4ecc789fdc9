// Everything that shines in one frame, but for the sky: emissive spheres and triangles, and lights.
#pragma once

#include "light_tree.h"
#include "world.h"

typedef struct {
    enum { EMITTER_SPHERE, EMITTER_TRIANGLE, EMITTER_LIGHT } type;
    Vector3 radiance, rounding;
    Vector3 position; // a sphere's centre, or a triangle's first corner
    Vector3 edges[2], normal;
    float radius, area;
    const Light *light;
} Emitter;

typedef struct {
    Emitter *items;
    int *firsts; // for each emissive object, the item of its first triangle
    LightTree tree;
    Lights directional; // have no position, and so no place in the tree
} Emitters;

Emitters emitters_new(const World *world);
void emitters_free(Emitters *emitters);
