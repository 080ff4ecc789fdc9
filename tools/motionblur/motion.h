// Reads a frame's motion, and checks it against the frames on either side.
#pragma once

#include "view.h"

typedef struct {
    Scene scene; // without colour
    Neighbour neighbours[DIRECTION_COUNT];
    float travel; // how far the fastest pixel strays, in pixels
} Motion;

// The views' depths must have been read. The scene shares the depth of `own`, and changes it. A neighbour
// across a cut is left out. Fails if the vectors are empty, or fit the frames in no convention.
Motion motion_read(const View *own, const View others[DIRECTION_COUNT], int step, Shutter shutter,
                   const VectorSettings *settings);
void motion_free(Motion *motion);
