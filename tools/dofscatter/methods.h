// dofscatter's ways of blurring one scene.
#pragma once

#include "defocus/scene.h"

typedef struct {
    bool payload_is_coverage;   // mattes, which belong to no colour channel, as opposed to light
    const DefocusScene *plates; // the same view without its foreground, nearest first
    int plate_count;
} ScatterSettings;

DefocusMethod scatter_layered, scatter_sorted;

static inline const Plane *values_of(const DefocusScene *scene) {
    return scene->payload ? scene->payload : scene->color;
}
