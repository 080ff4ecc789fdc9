#include "placement.h"

// Turns the pair anticlockwise.
static void turn(float *first, float *second, float degrees) {
    if (degrees == 0)
        return;
    float cosine = cosf(degrees * (PI / 180)), sine = sinf(degrees * (PI / 180)), old_first = *first;
    *first = cosine * old_first - sine * *second;
    *second = sine * old_first + cosine * *second;
}

static Vector3 posed_axis(Vector3 axis, const ObjectPose *pose) {
    axis = vector3_scale(vector3_multiply(axis, pose->size), pose->scale);
    turn(&axis.y, &axis.z, pose->rotate.x);
    turn(&axis.z, &axis.x, pose->rotate.y);
    turn(&axis.x, &axis.y, pose->rotate.z);
    return axis;
}

Placement placement_of(const Scene *scene, int object, double frame) {
    const Model *model = &scene->models[scene->objects[object].model];
    ObjectPose pose = track_pose(&model->track, frame).object;
    return (Placement){{posed_axis(model->edges.x, &pose), posed_axis(model->edges.y, &pose),
                        posed_axis(model->edges.z, &pose)},
                       vector3_add(pose.at, scene->objects[object].offset)};
}
