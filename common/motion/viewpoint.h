// Where the camera stood in one frame, for the motion of a world that stands still.
#pragma once

#include "renderers/camera.h"

typedef struct {
    bool known; // the header has the matrix and a field of view
    Matrix4 world_to_camera;
    Projection projection;
} Viewpoint;

Viewpoint viewpoint_of(const Camera *camera, const Part *part);

typedef struct {
    Projection from, to;
    Matrix4 between; // takes the one camera's space to the other's
} CameraMove;

// False if either viewpoint is unknown.
bool camera_move(const Viewpoint *from, const Viewpoint *to, CameraMove *move);
