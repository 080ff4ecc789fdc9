// Follows paths from the camera, a wave of them at a time.
#pragma once

#include <stdint.h>

#include "emitters.h"
#include "simd/dispatch.h"

// Enough that most vectors are full while paths end one by one, and few enough to stay in the cache.
enum { WAVE_PATHS = 1024 };

typedef struct {
    Vector3 origin, direction; // unit
} Ray;

typedef struct {
    Ray rays[WAVE_PATHS];
    uint32_t seeds[WAVE_PATHS], indices[WAVE_PATHS]; // for sample_pairs
    int count;
} Wave;

typedef struct {
    Vector3 direct; // emitters and sky that are seen, and their light after one bounce
    Vector3 indirect;
    Vector3 albedo; // of the first surface
    float alpha;
} PathResult;

SIMD_KERNEL(void, paths_trace,
            (const World *world, const Emitters *emitters, const Wave *wave, PathResult *results));

typedef struct {
    const Body *body; // NULL for the sky
    float distance;
    Vector3 local, position, normal;
} FirstHit;

SIMD_KERNEL(void, first_hits, (const World *world, const Ray *rays, int count, FirstHit *found));
