// Finds the pixels on silhouettes between surfaces that move differently.
#pragma once

#include "motionblur/scene.h"
#include "simd/dispatch.h"

typedef struct {
    int x, y;
} Point;

typedef struct {
    Point at;
    Point front, back; // clean pixels of the two surfaces, close by
    Path slopes[2];    // of the front surface's paths, across and down; 0 unless it spins
    float share;       // of the pixel that the front surface covers
    float travel;      // how far the surfaces part, in pixels
    float radius;      // of the front surface's lens blur, or 0 if that is too small to matter
    enum { PURE_FRONT, PURE_BACK, MIXED } vector; // which surface the pixel's own motion is of
} Edge;

typedef struct {
    Edge *items;
    int count;
} Edges;

static inline ptrdiff_t point_offset(const Scene *scene, Point point) {
    return scene_offset(scene, point.x, point.y);
}

// How far a lens blur of this radius reaches, with its soft rim.
static inline float blur_reach(float radius) {
    return radius > 0 ? 1.1f * radius + 1 : 0;
}

SIMD_KERNEL(Edges, edges_find, (const Scene *scene, int cell));
