// What comes before the transform: the frame's colour space, its white balance and its exposure.
#pragma once

#include "settings.h"

typedef struct {
    const OcioProcessor *curve; // may be NULL
    ColorMatrix matrix;         // after the curve; it is the identity except for a config's spaces
    Primaries primaries;        // of what these two give
} SceneSpace;

// These two end the tool when the header and the options together do not say enough.
SceneSpace scene_space(const Settings *settings, const Job *job, const Frame *frame, const Part *part);
double scene_camera_stops(const Settings *settings, const Frame *frame, const Part *part);

// From the frame's colours to the transform's.
ColorMatrix scene_matrix(const Settings *settings, const SceneSpace *space, double stops);
