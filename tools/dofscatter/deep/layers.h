// A deep frame as layers that vectors can work on.
//
// Each pixel's samples are tidied, and neighbours of nearly the same radius are joined. The last layer is
// opaque, if only with emptiness, and lies in planes, like a flat frame. Most pixels have no other. Those in
// front of it are kept for strips of 16 pixels, as many as the deepest pixel of the strip needs.
#pragma once

#include "defocus/payload.h"
#include "defocus/scene_read.h"

enum { STRIP_WIDTH = SIMD_MOST_LANES };

// One layer of a strip. Pixels that lack it have an alpha of 0.
typedef struct {
    _Alignas(64) float radius[STRIP_WIDTH];
    float transmittance[STRIP_WIDTH]; // of all that lies in front
    float alpha[STRIP_WIDTH], values[4][STRIP_WIDTH];
    // Set anew by each blur: the place among the slices, and the light that is not drawn as a highlight.
    float position[STRIP_WIDTH], kept[STRIP_WIDTH];
} StripLayer;

typedef struct {
    StripLayer *layers; // from the front
    int count;
} Strip;

typedef struct DeepLayers {
    Strip *strips;
    Plane transmittance; // in front of the last layer
    void **storage;
    int storage_count;
} DeepLayers;

// `at` is an offset into the scene's planes, in any of their rows but those of the border.
static inline const Strip *strip_at(const DeepLayers *layers, ptrdiff_t at) {
    return &layers->strips[(at + DEFOCUS_BORDER) / STRIP_WIDTH];
}

static inline int strip_lane(ptrdiff_t at) {
    return (int)(at & (STRIP_WIDTH - 1));
}

// Deep frames whose samples are merged by depth into one scene.
typedef struct {
    const DefocusInput *inputs;
    int count;
    Canvas canvas;
} DeepSource;

bool input_is_deep(const DefocusInput *input);
// What defocus_canvas gives for a flat frame.
Canvas deep_canvas(const DefocusInput *input);

// The scene's planes hold the last layer. The caller frees scene.deep too.
DefocusScene deep_scene_read(const DeepSource *source);
// The same layers with other values: one payload for each frame. `last` gets four new planes.
DeepLayers *deep_payload_read(const DeepSource *source, const Margin *margin, const Payload *payloads,
                              Plane last[4]);
void deep_layers_free(DeepLayers *layers);
