// The channels of one view of one frame that denoising reads.
#pragma once

#include "renderers/aovs.h"
#include "renderers/camera.h"
#include "renderers/light_passes.h"
#include "settings.h"

typedef enum {
    SPLIT_NONE,
    SPLIT_DIRECT, // direct light, and the rest
    SPLIT_LOBES   // Cycles: direct diffuse light, indirect diffuse light, and the rest
} Split;

// One channel of --aov.
typedef struct {
    Channel *channel;
    uint64_t name;
    Treatment treatment;
    int aov;  // its index in the list
    int tint; // the index of the earlier channel that Cycles has divided this light by, or -1
} PassChannel;

typedef struct {
    const char *origin;
    Box window; // the colour's data window
    Layer color, depth, normal, albedo, id, position, motion[DIRECTION_COUNT];
    DepthEncoding depth_encoding;
    bool unsigned_normals; // stored as 0..1
    Camera camera;
    double samples; // a pixel, as the header states them; else 0
    AovList aovs;
    PassChannel *passes;
    int pass_count;
    // For the preset `paper`:
    Split split;
    Layer direct;
    LightPasses lobes;
} Inputs;

// Fails if the colour is missing or, for the preset `paper`, the depth or the normals.
Inputs inputs_find(const Frame *frame, const RoleChoices *roles, const Settings *settings);
void inputs_free(Inputs *inputs);
