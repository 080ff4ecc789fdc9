#include "world.h"

#include "base/memory.h"
#include "base/threads.h"

// Bounds the rounding of a position, relative to its coordinates: about eight units in the last place.
#define ROUNDING 1e-6f
// How much of it spreads to the other axes. Small, so that a vast floor does not lift rays off itself.
#define ROUNDING_ACROSS 0.01f

static void report_error(void *unused, enum RTCError code, const char *message) {
    (void)unused;
    fail("Embree failed with error %d: %s", code, message);
}

static RTCScene new_embree_scene(const World *world) {
    RTCScene scene = rtcNewScene(world->device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST); // no ray slips between two triangles
    return scene;
}

static void attach(RTCScene scene, RTCGeometry geometry, unsigned id) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, id);
    rtcReleaseGeometry(geometry);
}

static RTCScene build_mesh(const World *world, const Mesh *mesh) {
    RTCScene scene = new_embree_scene(world);
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh->positions, 0,
                               sizeof(Vector3), (size_t)mesh->position_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->triangles, 0,
                               sizeof(Triangle), (size_t)mesh->triangle_count);
    attach(scene, geometry, 0);
    rtcCommitScene(scene);
    return scene;
}

static Vector3 mesh_extent(const Mesh *mesh) {
    Vector3 extent = {0};
    for (int i = 0; i < mesh->position_count; i++)
        extent = vector3_max(extent, vector3_abs(mesh->positions[i]));
    return extent;
}

static void add_body(World *world, int object) {
    const Scene *scene = world->scene;
    const Model *model = &scene->models[scene->objects[object].model];
    Basis axes = placement_of(scene, object, model->track.keys[0].frame).axes;
    world->bodies[object] =
        (Body){.model = model,
               .texture_size = {vector3_length(axes.x), vector3_length(axes.y), vector3_length(axes.z)}};
    world->is_animated |= model->track.count > 1;
    if (model->shape == SHAPE_SPHERE)
        APPEND(world->spheres, world->sphere_count, object);
    else if (model->shape != SHAPE_MESH)
        for (int i = 0; i < scene->meshes[model->mesh].triangle_count; i++)
            APPEND(world->faces, world->face_count, (Face){object, i});
}

World *world_new(const Scene *scene) {
    World *world = NEW(World);
    world->scene = scene;
    // Starting Embree's threads takes longer than building a scene of plain shapes.
    char *settings = string_format("threads=%d", scene->mesh_count > SHAPE_MESH ? threads_count() : 1);
    world->device = rtcNewDevice(settings);
    memory_free(settings);
    if (!world->device)
        fail("Embree could not start: error %d", rtcGetDeviceError(NULL));
    rtcSetDeviceErrorFunction(world->device, report_error, NULL);
    world->meshes = NEW_ARRAY(RTCScene, scene->mesh_count);
    world->extents = NEW_ARRAY(Vector3, scene->mesh_count);
    for (int i = 0; i < scene->mesh_count; i++) {
        world->extents[i] = i == SHAPE_SPHERE ? vector3_all(1) : mesh_extent(&scene->meshes[i]);
        if (i >= SHAPE_MESH)
            world->meshes[i] = build_mesh(world, &scene->meshes[i]);
    }
    world->bodies = NEW_ARRAY(Body, scene->object_count);
    for (int object = 0; object < scene->object_count; object++)
        add_body(world, object);
    return world;
}

static void place_body(const World *world, int object, double frame) {
    Body *body = &world->bodies[object];
    for (int which = 0; which < FRAMES_IN_VIEW; which++)
        body->placements[which] = placement_of(world->scene, object, frame_in_view(frame, which));
    Basis axes = body->placements[THIS_FRAME].axes;
    Basis reach = {vector3_abs(axes.x), vector3_abs(axes.y), vector3_abs(axes.z)};
    Vector3 largest = vector3_add(vector3_abs(body->placements[THIS_FRAME].origin),
                                  basis_to_world(&reach, world->extents[body->model->mesh]));
    body->rounding = vector3_scale(
        vector3_add(largest, vector3_all(ROUNDING_ACROSS * vector3_largest(largest))), ROUNDING);
    body->unit_axes =
        (Basis){vector3_normalize(axes.x), vector3_normalize(axes.y), vector3_normalize(axes.z)};
}

static void attach_spheres(const World *world) {
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    struct {
        Vector3 center;
        float radius;
    } *spheres = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                                         sizeof *spheres, (size_t)world->sphere_count);
    for (int i = 0; i < world->sphere_count; i++) {
        const Placement *placement = &world->bodies[world->spheres[i]].placements[THIS_FRAME];
        spheres[i].center = placement->origin;
        spheres[i].radius = vector3_length(placement->axes.x);
    }
    attach(world->top, geometry, GEOMETRY_SPHERES);
}

static void attach_faces(const World *world) {
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    size_t count = (size_t)world->face_count;
    Vector3 *positions = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                 sizeof(Vector3), 3 * count);
    int *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                           sizeof(Triangle), count);
    for (int i = 0; i < 3 * world->face_count; i++) {
        Face face = world->faces[i / 3];
        const Body *body = &world->bodies[face.object];
        const Mesh *mesh = &world->scene->meshes[body->model->mesh];
        positions[i] = placed_point(&body->placements[THIS_FRAME],
                                    mesh->positions[mesh->triangles[face.triangle].corners[i % 3]]);
        indices[i] = i;
    }
    attach(world->top, geometry, GEOMETRY_FACES);
}

static void attach_instance(const World *world, int object) {
    const Body *body = &world->bodies[object];
    RTCGeometry geometry = rtcNewGeometry(world->device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, world->meshes[body->model->mesh]);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &body->placements[THIS_FRAME]);
    attach(world->top, geometry, GEOMETRY_FIRST_INSTANCE + (unsigned)object);
}

void world_set_frame(World *world, double frame) {
    if (world->top && !world->is_animated)
        return;
    if (world->top)
        rtcReleaseScene(world->top);
    world->top = new_embree_scene(world);
    for (int object = 0; object < world->scene->object_count; object++) {
        place_body(world, object, frame);
        if (world->bodies[object].model->shape == SHAPE_MESH)
            attach_instance(world, object);
    }
    if (world->sphere_count)
        attach_spheres(world);
    if (world->face_count)
        attach_faces(world);
    rtcCommitScene(world->top);
}

void world_free(World *world) {
    if (world->top)
        rtcReleaseScene(world->top);
    for (int i = SHAPE_MESH; i < world->scene->mesh_count; i++)
        rtcReleaseScene(world->meshes[i]);
    rtcReleaseDevice(world->device);
    memory_free((void *)world->meshes);
    memory_free(world->extents);
    memory_free(world->bodies);
    memory_free(world->spheres);
    memory_free(world->faces);
    memory_free(world);
}
