// Values keyed over frames.
#pragma once

#include <stdbool.h>

#include "shading/vector3.h"

// Lengths in millimetres are the lens's; all others are metres. Of `focal` and `field_of_view` one is 0,
// and so is at least one of `f_stop` and `defocus_angle`.
typedef struct {
    Vector3 from, to, up;
    float focal, sensor; // mm
    float field_of_view; // vertical, in degrees
    float f_stop;
    float defocus_angle; // that the aperture subtends at the focus distance, in degrees
    float focus;         // 0: as far as `to`
} CameraPose;

typedef struct {
    Vector3 at;
    Vector3 rotate; // degrees about X, then Y, then Z
    Vector3 size;
    float scale;
} ObjectPose;

typedef union {
    CameraPose camera; // the largest
    ObjectPose object;
    float values[sizeof(CameraPose) / sizeof(float)];
} Pose;

typedef struct {
    int frame;
    bool ease; // the move to this key starts and ends at rest
    Pose pose;
} Key;

typedef struct {
    Key *keys; // at least one, by ascending frame
    int count;
} Track;

// Interpolates between the keys, and holds the first and the last.
Pose track_pose(const Track *track, double frame);
