// What surfaces are made of. scatter.h has what that does to light.
#pragma once

#include "shading/vector3.h"

typedef enum {
    MATERIAL_DIFFUSE,
    MATERIAL_PLASTIC,
    MATERIAL_METAL,
    MATERIAL_GLASS,
    MATERIAL_EMISSIVE,
    MATERIAL_TYPE_COUNT
} MaterialType;

typedef struct {
    MaterialType type;
    Vector3 color, checker_color;
    float checker_size; // 0: no checker
    float roughness, metalness;
    float index;     // of refraction
    float intensity; // an emitter's radiance over its colour; 0 for anything else
} Material;

// Moves the checker's boundaries off round coordinates, where flat faces would flicker between two colours.
#define CHECKER_SHIFT 1.37e-3f

// `point` is in metres, along the object's own axes.
static inline Vector3 material_color(const Material *material, Vector3 point) {
    if (material->checker_size == 0)
        return material->color;
    Vector3 cell = vector3_add_scaled(vector3_all(CHECKER_SHIFT), point, 1 / material->checker_size);
    float half_sum = (floorf(cell.x) + floorf(cell.y) + floorf(cell.z)) / 2;
    return half_sum == floorf(half_sum) ? material->color : material->checker_color;
}
