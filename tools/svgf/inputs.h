// The channels of one view of one frame that denoising reads.
#pragma once

#include "renderers/camera.h"
#include "renderers/light_passes.h"
#include "settings.h"

typedef enum {
    SPLIT_NONE,
    SPLIT_DIRECT, // direct light, and the rest
    SPLIT_LOBES   // Cycles: direct diffuse light, indirect diffuse light, and the rest
} Split;

typedef struct {
    const char *origin;
    Box window; // the colour's data window
    Layer color, depth, normal, albedo, id, position, motion[DIRECTION_COUNT];
    DepthEncoding depth_encoding;
    bool unsigned_normals; // stored as 0..1
    Camera camera;
    Split split;
    Layer direct;
    LightPasses passes;
} Inputs;

// Fails if the colour, the depth or the normals are missing.
Inputs inputs_find(const Frame *frame, const RoleChoices *roles, const Settings *settings);

// One value, at a place counted from the window's corner.
float inputs_value(const Inputs *inputs, const Channel *channel, int x, int y);
