#include "emitters.h"

#include "base/memory.h"

static LightBounds emitter_bounds(const Emitter *emitter) {
    if (emitter->type == EMITTER_LIGHT) {
        const Light *light = emitter->light;
        return (LightBounds){light->position, light->position, vector3_mean(light->intensity), light->range};
    }
    float radiance = vector3_mean(emitter->radiance);
    if (emitter->type == EMITTER_SPHERE) {
        Vector3 reach = vector3_all(emitter->radius);
        return (LightBounds){vector3_subtract(emitter->position, reach),
                             vector3_add(emitter->position, reach),
                             radiance * PI * emitter->radius * emitter->radius, INFINITY};
    }
    Vector3 a = emitter->position, b = vector3_add(a, emitter->edges[0]),
            c = vector3_add(a, emitter->edges[1]);
    return (LightBounds){vector3_min(a, vector3_min(b, c)), vector3_max(a, vector3_max(b, c)),
                         radiance * emitter->area / 2, INFINITY};
}

static int emitter_count(const Scene *scene, int object) {
    const Model *model = &scene->models[scene->objects[object].model];
    return model->material.type != MATERIAL_EMISSIVE ? 0
           : model->shape == SHAPE_SPHERE            ? 1
                                                     : scene->meshes[model->mesh].triangle_count;
}

static Emitter object_emitter(const World *world, int object, int triangle) {
    const Model *model = world->bodies[object].model;
    const Placement *placement = &world->bodies[object].placements[THIS_FRAME];
    Emitter emitter = {.rounding = world->bodies[object].rounding,
                       .radiance = vector3_scale(model->material.color, model->material.intensity)};
    if (model->shape == SHAPE_SPHERE) {
        emitter.type = EMITTER_SPHERE;
        emitter.position = placement->origin;
        emitter.radius = vector3_length(placement->axes.x);
        return emitter;
    }
    const Mesh *mesh = &world->scene->meshes[model->mesh];
    const int *corners = mesh->triangles[triangle].corners;
    emitter.type = EMITTER_TRIANGLE;
    emitter.position = placed_point(placement, mesh->positions[corners[0]]);
    for (int i = 0; i < 2; i++)
        emitter.edges[i] =
            vector3_subtract(placed_point(placement, mesh->positions[corners[i + 1]]), emitter.position);
    Vector3 cross = vector3_cross(emitter.edges[0], emitter.edges[1]);
    emitter.normal = vector3_normalize(cross);
    emitter.area = vector3_length(cross) / 2;
    return emitter;
}

Emitters emitters_new(const World *world) {
    const Scene *scene = world->scene;
    enum { MOST_EMITTERS = 1 << 24 }; // as many as one float can pick among
    long most = scene->lights.count;
    for (int object = 0; object < scene->object_count; object++)
        most += emitter_count(scene, object);
    if (most > MOST_EMITTERS)
        fail("the scene has %ld lights and emissive triangles, over the limit of %d", most, MOST_EMITTERS);
    Emitters emitters = {NEW_ARRAY(Emitter, most), NEW_ARRAY(int, scene->object_count)};
    int count = 0;
    for (int object = 0; object < scene->object_count; object++) {
        emitters.firsts[object] = count;
        for (int i = 0; i < emitter_count(scene, object); i++)
            emitters.items[count++] = object_emitter(world, object, i);
    }
    for (int i = 0; i < scene->lights.count; i++) {
        const Light *light = &scene->lights.items[i];
        if (light->type == LIGHT_DIRECTIONAL)
            APPEND(emitters.directional.items, emitters.directional.count, *light);
        else
            emitters.items[count++] = (Emitter){EMITTER_LIGHT, .light = light};
    }
    LightBounds *bounds = NEW_ARRAY(LightBounds, count);
    for (int i = 0; i < count; i++)
        bounds[i] = emitter_bounds(&emitters.items[i]);
    emitters.tree = light_tree_new(bounds, count);
    memory_free(bounds);
    return emitters;
}

void emitters_free(Emitters *emitters) {
    memory_free(emitters->items);
    memory_free(emitters->firsts);
    light_tree_free(&emitters->tree);
    lights_free(&emitters->directional);
}
