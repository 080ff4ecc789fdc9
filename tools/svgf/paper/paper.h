// The preset `paper`: Schied et al., "Spatiotemporal Variance-Guided Filtering", High Performance
// Graphics 2017.
#pragma once

#include "light.h"
#include "svgf/debug.h"

typedef struct {
    Plane light[3];
    Plane moments[2]; // of the light's luminance
    Plane length;     // in frames
} LayerHistory;

// What each frame leaves to the next. It starts zeroed.
typedef struct {
    GBuffer *gbuffer;
    LayerHistory layers[MOST_LAYERS];
    Plane antialiased[4];
} History;

typedef struct {
    const GBuffer *current, *earlier; // the second is NULL where the shot begins or cuts
    const Plane *motion;              // from the one to the other
} FramePair;

// Denoises the frame's own channels. Must see every frame, in order.
Debug paper_denoise(const Snapshot *snapshot, const Inputs *inputs, const Settings *settings,
                    History *history);
void history_free(History *history);

// Blends the layer's samples into `before`, which belongs to the earlier frame if there is one.
SIMD_KERNEL(void, paper_accumulate,
            (const FramePair *pair, int layer, const PaperSettings *settings, const LayerHistory *before,
             const LayerHistory *after));
SIMD_KERNEL(void, paper_variance,
            (const GBuffer *gbuffer, const PaperSettings *settings, const LayerHistory *history,
             const Plane *variance));
SIMD_KERNEL(void, paper_smooth,
            (const GBuffer *gbuffer, const PaperSettings *settings, int level, const Light *from,
             const Light *to));
// One channel. There must be an earlier frame, to which `before` belongs.
SIMD_KERNEL(void, paper_antialias,
            (const FramePair *pair, float blend, const Plane *before, const Plane *now, const Plane *after));
