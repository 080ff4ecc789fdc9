// Between a frame's channels and spans.
#pragma once

#include "image_light.h"
#include "optics/depth.h"
#include "span.h"
#include "view.h"

typedef struct {
    Channel *channels[3]; // NULL when the frame has none
    Basis axes;           // camera space's, in the space of the stored values
    Vector3 origin;
    float scale, offset; // 1 and 0, or 2 and -1 for normals that are stored over 0..1
} VectorPass;

typedef struct {
    Channel *channel;
    float otherwise; // when that is NULL
} MaterialPass;

typedef struct {
    Box window; // of the colour, which is what gets lit
    View view;
    VectorPass normal, position;
    const Channel *depth; // this or the position may be missing
    DepthEncoding depth_encoding;
    Channel *albedo[3];
    MaterialPass roughness, metalness;
    Channel *old_color[4]; // any may be NULL
    Channel *color[3];
} GBuffer;

// Fills the spans that cover `region`, with no light in them.
SIMD_KERNEL(void, gbuffer_load, (const GBuffer *gbuffer, Brdf brdf, Box region, Spans spans));
// Writes their colour, or adds it to the old one. Sky keeps its old colour, unless there is a `background`.
SIMD_KERNEL(void, gbuffer_store,
            (const GBuffer *gbuffer, const ImageLight *background, bool add, Box region, Spans spans));
