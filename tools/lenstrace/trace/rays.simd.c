#include "rays.h"

// Embree has its types and calls once for each width: RTCRay4, RTCRay8, RTCRay16.
#define WITH_WIDTH(name, width) name##width
#define WIDENED(name, width) WITH_WIDTH(name, width)
#define PACKET(name) WIDENED(name, LANES)

// Embree refuses larger coordinates, and NaN.
#define LARGEST_ORIGIN 1e18f

VECTOR_INLINE vint fill_packet(struct PACKET(RTCRay) * rays, vint active, const Real3 *origin,
                               const Real3 *direction, vfloat distance) {
    vstore(rays->org_x, origin->x);
    vstore(rays->org_y, origin->y);
    vstore(rays->org_z, origin->z);
    vstore(rays->dir_x, direction->x);
    vstore(rays->dir_y, direction->y);
    vstore(rays->dir_z, direction->z);
    vstore(rays->tnear, vsplat(0));
    vstore(rays->tfar, distance);
    vstore(rays->time, vsplat(0));
    memset(rays->mask, 0xFF, sizeof rays->mask);
    memset(rays->flags, 0, sizeof rays->flags);
    return active & (lanes_mean(lanes_abs(*origin)) < LARGEST_ORIGIN / 3) &
           (real3_dot(*direction, *direction) < 2);
}

static Vector3 interpolate(const Vector3 *values, const Triangle *triangle, float u, float v) {
    const int *corners = triangle->corners;
    Vector3 first = values[corners[0]];
    return vector3_add_scaled(vector3_add_scaled(first, vector3_subtract(values[corners[1]], first), u),
                              vector3_subtract(values[corners[2]], first), v);
}

static Face face_of(const World *world, const struct PACKET(RTCHit) * found, unsigned lane) {
    int primitive = (int)found->primID[lane];
    if (found->instID[0][lane] != RTC_INVALID_GEOMETRY_ID)
        return (Face){(int)found->instID[0][lane] - GEOMETRY_FIRST_INSTANCE, primitive};
    return found->geomID[lane] == GEOMETRY_SPHERES ? (Face){world->spheres[primitive], 0}
                                                   : world->faces[primitive];
}

// What differs from body to body. It takes face_normal as Embree's, made unit, and leaves both normals
// pointing outward. Positions come from the surface, not from the ray, whose rounding grows with its length.
VECTOR_INLINE void describe_lane(const World *world, const struct PACKET(RTCHit) * found, unsigned lane,
                                 Hits *hits) {
    Face face = face_of(world, found, lane);
    const Body *body = &world->bodies[face.object];
    const Mesh *mesh = &world->scene->meshes[body->model->mesh];
    Vector3 outward = lane_get(&hits->face_normal, lane);
    float u = found->u[lane], v = found->v[lane];
    Vector3 local = body->model->shape == SHAPE_SPHERE
                        ? basis_to_local(&body->unit_axes, outward)
                        : interpolate(mesh->positions, &mesh->triangles[face.triangle], u, v);
    if (body->model->shape == SHAPE_MESH) { // Embree gives an instance's normal before its placement
        outward = basis_to_world(&body->unit_axes, outward);
        lane_set(&hits->face_normal, lane, outward);
        const Triangle *normals = &mesh->normal_triangles[face.triangle];
        if (normals->corners[0] >= 0)
            lane_set(&hits->normal, lane,
                     basis_to_world(&body->unit_axes, interpolate(mesh->normals, normals, u, v)));
    }
    const Material *material = &body->model->material;
    lane_set(&hits->local, lane, local);
    lane_set(&hits->position, lane, placed_point(&body->placements[THIS_FRAME], local));
    lane_set(&hits->color, lane, material_color(material, vector3_multiply(local, body->texture_size)));
    hits->margin[lane] = vector3_dot(vector3_abs(outward), body->rounding);
    hits->object[lane] = face.object;
    hits->triangle[lane] = face.triangle;
    hits->type[lane] = (int)material->type;
    hits->roughness[lane] = material->roughness;
    hits->metalness[lane] = material->metalness;
    hits->intensity[lane] = material->intensity;
    hits->index_ratio[lane] = material->index;
}

void SIMD(rays_intersect)(const World *world, vint active, const Real3 *origin, const Real3 *direction,
                          Hits *hits) {
    struct PACKET(RTCRayHit) query;
    active = fill_packet(&query.ray, active, origin, direction, vsplat(INFINITY));
    memset(query.hit.geomID, 0xFF, sizeof query.hit.geomID); // RTC_INVALID_GEOMETRY_ID
    memset(query.hit.instID, 0xFF, sizeof query.hit.instID);
    TRACE_PACKET(PACKET(rtcIntersect), (const int *)&active, world->top, &query);
    vint found = (vuint)vload(query.hit.geomID) != RTC_INVALID_GEOMETRY_ID;
    *hits = (Hits){found, .distance = vkeep(found, vload(query.ray.tfar))};
    if (!vany(found))
        return;
    // A tiny triangle's normal is too short to square.
    Real3 normal = {vload(query.hit.Ng_x), vload(query.hit.Ng_y), vload(query.hit.Ng_z)};
    normal = real3_normalize(real3_scale(normal, 1 / lanes_largest(lanes_abs(normal))));
    hits->face_normal = lanes_select(found, normal, hits->face_normal);
    FOR_LANES (lane, found)
        describe_lane(world, &query.hit, lane, hits);

    vint from_inside = real3_dot(hits->face_normal, *direction) > 0;
    hits->index_ratio = vselect(from_inside, 1 / hits->index_ratio, hits->index_ratio);
    hits->face_normal = real3_scale(hits->face_normal, vselect(from_inside, vsplat(-1), vsplat(1)));
    Real3 smooth = real3_scale(real3_normalize(hits->normal),
                               vcopysign(vsplat(1), real3_dot(hits->normal, hits->face_normal)));
    hits->normal = lanes_select(real3_dot(smooth, *direction) < 0, smooth, hits->face_normal);
}

vint SIMD(rays_are_clear)(const World *world, vint active, const Real3 *origin, const Real3 *direction,
                          vfloat distance) {
    struct PACKET(RTCRay) query;
    active = fill_packet(&query, active, origin, direction, distance);
    if (vany(active))
        TRACE_PACKET(PACKET(rtcOccluded), (const int *)&active, world->top, &query);
    return active & (vload(query.tfar) >= 0);
}
