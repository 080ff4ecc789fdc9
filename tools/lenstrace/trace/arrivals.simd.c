#include "arrivals.h"

// Shadow rays stop short by this share of their length, which covers the rounding of their direction.
#define SHORTFALL 1e-4f

// A point on an emitter's surface.
typedef struct {
    Real3 direction, normal;
    vfloat distance, density;
} Target;

// 1 - cosine of the cone that a sphere fills, without cancellation when it is small. 0 from inside.
VECTOR_INLINE vfloat cone_height(vfloat radius, Real3 toward) {
    vfloat sine2 = radius * radius / real3_dot(toward, toward);
    return vkeep(sine2 < 1, sine2 / (1 + vsqrt(1 - sine2)));
}

VECTOR_INLINE vfloat cone_density(vfloat height) {
    return vkeep(height > 0, 1 / (2 * PI * height));
}

VECTOR_INLINE vfloat triangle_density(const Emitter *items, vint index, Real3 toward) {
    vfloat squared = real3_dot(toward, toward);
    return squared * vsqrt(squared) /
           (GATHER(items, index, area) * vabs(real3_dot(GATHER3(items, index, normal), toward)));
}

// `toward` leads to the emitter's position.
static Target target_on_sphere(vfloat radius, Real3 toward, vfloat u, vfloat v) {
    vfloat height = cone_height(radius, toward), distance = vsqrt(real3_dot(toward, toward));
    vfloat drop = u * height, sine = vsqrt(drop * (2 - drop)), aside = distance * sine;
    Bases bases = bases_around(real3_scale(toward, 1 / distance));
    Target target = {bases_to_world(&bases, lanes_polar(sine, 1 - drop, v)), .density = cone_density(height)};
    target.distance = distance * (1 - drop) - vsqrt(vmax(radius * radius - aside * aside, vsplat(0)));
    target.normal = real3_normalize(real3_add_scaled(toward, target.direction, -target.distance));
    return target;
}

static Target target_on_triangle(const Emitter *items, vint index, Real3 toward, vfloat u, vfloat v) {
    vfloat root = vsqrt(u);
    toward = real3_add_scaled(toward, GATHER3(items, index, edges[0]), root * (1 - v));
    toward = real3_add_scaled(toward, GATHER3(items, index, edges[1]), root * v);
    return (Target){real3_normalize(toward), GATHER3(items, index, normal), vsqrt(real3_dot(toward, toward)),
                    triangle_density(items, index, toward)};
}

VECTOR_INLINE vint has_type(const Emitter *items, vint index, vint active, unsigned type) {
    vint matches = {0};
    FOR_LANES (lane, active)
        matches[lane] = -(items[index[lane]].type == type);
    return matches;
}

static void arrive_from_surfaces(Arrivals *arrivals, vint lanes, const Emitter *items, vint index,
                                 vfloat chance, const Target *target) {
    vfloat density = target->density * chance;
    vfloat margin = real3_dot(lanes_abs(target->normal), GATHER3(items, index, rounding));
    vfloat clear =
        target->distance * (1 - SHORTFALL) - margin / vabs(real3_dot(target->normal, target->direction));
    lanes &= vis_finite(density);
    arrivals->direction = lanes_select(lanes, target->direction, arrivals->direction);
    arrivals->distance = vselect(lanes, vmax(clear, vsplat(0)), arrivals->distance);
    arrivals->light =
        lanes_select(lanes, real3_scale(GATHER3(items, index, radiance), 1 / density), arrivals->light);
    arrivals->density = vselect(lanes, density, arrivals->density);
}

static void arrive_from_light(Arrivals *arrivals, unsigned lane, const Light *light, Vector3 point,
                              float chance) {
    Vector3 toward = vector3_subtract(light->position, point);
    lane_set(&arrivals->direction, lane, vector3_normalize(toward));
    lane_set(&arrivals->light, lane, vector3_scale(light->intensity, light_falloff(light, point) / chance));
    arrivals->distance[lane] = vector3_length(toward) * (1 - SHORTFALL);
    arrivals->density[lane] = INFINITY;
}

Arrivals SIMD(arrivals_from_emitters)(const Emitters *emitters, vint active, const Receivers *receivers,
                                      vfloat pick, vfloat u, vfloat v) {
    const Emitter *items = emitters->items;
    vfloat chance;
    vint index = SIMD(light_tree_pick)(&emitters->tree, active, receivers, pick, &chance);
    active &= chance > 0;
    vint spheres = has_type(items, index, active, EMITTER_SPHERE),
         triangles = has_type(items, index, active, EMITTER_TRIANGLE);
    Real3 toward = real3_subtract(GATHER3(items, index, position), receivers->position);
    Arrivals arrivals = {0};
    if (vany(spheres)) {
        Target target = target_on_sphere(GATHER(items, index, radius), toward, u, v);
        arrive_from_surfaces(&arrivals, spheres, items, index, chance, &target);
    }
    if (vany(triangles)) {
        Target target = target_on_triangle(items, index, toward, u, v);
        arrive_from_surfaces(&arrivals, triangles, items, index, chance, &target);
    }
    FOR_LANES (lane, active & ~spheres & ~triangles)
        arrive_from_light(&arrivals, lane, items[index[lane]].light, lane_get(&receivers->position, lane),
                          chance[lane]);
    return arrivals;
}

vfloat SIMD(arrivals_density)(const Emitters *emitters, vint active, const Receivers *receivers,
                              const Hits *hits) {
    const Emitter *items = emitters->items;
    vint index = {0};
    FOR_LANES (lane, active)
        index[lane] = emitters->firsts[hits->object[lane]] + hits->triangle[lane];
    Real3 to_center = real3_subtract(GATHER3(items, index, position), receivers->position);
    vfloat density =
        vselect(has_type(items, index, active, EMITTER_SPHERE),
                cone_density(cone_height(GATHER(items, index, radius), to_center)),
                triangle_density(items, index, real3_subtract(hits->position, receivers->position)));
    return density * SIMD(light_tree_chance)(&emitters->tree, active, receivers, index);
}

Arrivals SIMD(arrivals_from_sky)(const Sky *sky, vint active, vfloat u, vfloat v) {
    Arrivals arrivals = {.distance = vsplat(INFINITY)};
    FOR_LANES (lane, active) {
        Vector3 direction = sky_sample(sky, u[lane], v[lane]);
        float density = arrivals.density[lane] = sky_density(sky, direction);
        lane_set(&arrivals.direction, lane, direction);
        lane_set(&arrivals.light, lane, vector3_scale(sky_radiance(sky, direction), 1 / density));
    }
    return arrivals;
}
