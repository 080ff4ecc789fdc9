// What the paper's filter keeps of a frame. Most planes hold one packed 32-bit word a pixel (packing.h).
#pragma once

#include "base/memory.h"
#include "svgf/inputs.h"

enum {
    MOST_LAYERS = 3,
    BORDER = 1 // of every plane, so that all share one stride and one offset finds a pixel in each
};

// A part of the picture that is filtered on its own. The layers and the emission sum to the colour.
typedef struct {
    Plane color;  // packed, albedo included
    Plane albedo; // packed; may share its storage with another plane
} LightLayer;

typedef struct {
    int x, y, width, height; // the data window, which may differ from frame to frame
    Plane nearness;          // one over depth, which is linear across a flat surface; 0 is sky
    Plane surface;           // packed normal and object id
    Plane albedo;            // packed, of the whole colour
    LightLayer layers[MOST_LAYERS];
    int layer_count;
    Plane emission;     // packed light that has no noise; may be absent
    Plane position[3];  // floats, in world space; may be absent
    bool repeats_noise; // the renderer used one seed for this frame and the last
} GBuffer;

static inline Plane gbuffer_plane(const GBuffer *gbuffer) {
    return plane_new(gbuffer->width, gbuffer->height, BORDER);
}

static inline void gbuffer_planes(const GBuffer *gbuffer, Plane *planes, int count) {
    planes_new(planes, count, gbuffer->width, gbuffer->height, BORDER);
}

// Another owner of the same pixels, or of none.
static inline Plane plane_shared(Plane plane) {
    if (plane.storage)
        memory_share(plane.storage);
    return plane;
}

static inline bool gbuffer_is_large(const GBuffer *gbuffer) {
    return worth_threads((Box){0, 0, gbuffer->width, gbuffer->height});
}

SIMD_KERNEL(GBuffer *, gbuffer_capture, (const Inputs *inputs));
// Absent when the frame has no alpha, or is opaque all over.
SIMD_KERNEL(Plane, alpha_capture, (const Inputs *inputs, const GBuffer *gbuffer));
// Replaces the colour's channels, and the alpha's if result[3] is present.
SIMD_KERNEL(void, gbuffer_release, (const Inputs *inputs, const GBuffer *gbuffer, const Plane result[4]));
