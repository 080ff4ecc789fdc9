// The frame around the classic real-time methods: a near layer and one or two far ones, each blurred at
// reduced size in the method's own way, then added from front to back around the pixels that are sharp.
#pragma once

#include "defocus/gather/grid.h"

typedef struct {
    // GRID_DEPTH is the weight times the radius, in texels, that is still to be blurred. It is never
    // negative.
    Grid grid;
    float greatest_radius; // in texels
    bool is_near;
    const Aperture *aperture;
} BlurLayer;

typedef struct {
    // Blurs the planes before GRID_DEPTH, in place. The weight becomes the layer's coverage.
    void (*blur)(const BlurLayer *layer);
    int level;  // of the grids, from 1
    int border; // texels that it reads to the left and right of them
    // A method that goes by layer_radii alone would smear a slightly blurred object over the sky behind it.
    bool has_middle_layer;
} NearFarMethod;

// For methods that gather: the radius that each texel should use, from the layer at and around it. This is
// what lets a blur spread past its silhouette. It takes the same time at any radius.
Plane layer_radii(const BlurLayer *layer);

void near_far_defocus(const DefocusScene *scene, const NearFarMethod *method, RowSink sink);

#define LAYER_LEAST_RADIUS 1.5f // up to this, a pixel is blurred by 3x3 taps at full size

typedef struct {
    const DefocusScene *scene;
    DepthMap radii;
    float blurred_radius;           // from which a pixel is wholly in a layer
    Grid near, middle, far, hidden; // a layer that no pixel is in has no planes
} NearFar;

// Returns whether the row has any weight.
SIMD_KERNEL(bool, layer_radius_row, (const Grid *grid, int y, float low));
SIMD_KERNEL(void, near_far_add_rows, (const void *near_far, const ResultRows *result));
