// The frame around the classic real-time methods: a near field and one or two far ones, each blurred at
// reduced size in the method's own way, then added from front to back around the pixels that are sharp.
#pragma once

#include "defocus/gather/grid.h"

typedef struct {
    // GRID_KEY is the weight times the radius, in nodes, that is still to be blurred. It is never negative.
    Grid grid;
    float greatest_radius; // in nodes
    bool is_near;
    const Aperture *aperture;
} Field;

typedef struct {
    // Blurs the planes before GRID_KEY, in place. The weight becomes the field's coverage.
    void (*blur)(const Field *field);
    int level;  // of the grids, from 1
    int border; // nodes that it reads to the left and right of them
    // A method that goes by field_radii alone would smear a slightly blurred object over the sky behind it.
    bool has_middle_field;
} FieldMethod;

// For methods that gather: the radius that each node should use, from the field at and around it. This is
// what lets a blur spread past its silhouette. It takes the same time at any radius.
Plane field_radii(const Field *field);

void fields_defocus(const DefocusScene *scene, const FieldMethod *method, Plane result[4]);

#define FIELD_LEAST_RADIUS 1.5f // up to this, a pixel is blurred by 3x3 taps at full size

typedef struct {
    const DefocusScene *scene;
    DepthKeys radii;
    float blurred_radius;           // from which a pixel is wholly in a field
    Grid near, middle, far, hidden; // a field that no pixel is in has no planes
} Fields;

// Returns whether the row has any weight.
SIMD_KERNEL(bool, field_radius_row, (const Grid *grid, int y, float low));
SIMD_KERNEL(void, fields_add_row, (const Fields *fields, int y, const Plane result[4]));
