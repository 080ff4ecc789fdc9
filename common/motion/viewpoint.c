#include "motion/viewpoint.h"

Viewpoint viewpoint_of(const Camera *camera, const Part *part) {
    Viewpoint viewpoint = {.world_to_camera = camera->world_to_camera};
    viewpoint.known = camera->has_world_to_camera && camera_projection(camera, part, &viewpoint.projection);
    return viewpoint;
}

bool camera_move(const Viewpoint *from, const Viewpoint *to, CameraMove *move) {
    Matrix4 to_world;
    if (!from->known || !to->known || !matrix4_invert(&from->world_to_camera, &to_world))
        return false;
    *move = (CameraMove){from->projection, to->projection, matrix4_multiply(&to_world, &to->world_to_camera)};
    return true;
}
