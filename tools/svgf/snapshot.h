// What the filters keep of a frame. A dozen of these are alive at once and are read at scattered places,
// so most planes hold one packed 32-bit word a pixel (packing.h) in place of a float.
#pragma once

#include <stdbool.h>

#include "base/memory.h"
#include "motion/guides.h"
#include "motion/vectors.h"

enum {
    MOST_LAYERS = 3,
    MOST_REACH = 16, // frames on each side of the one being denoised
    // Of every full-size plane, so that all share one stride and one offset finds a pixel in each.
    BORDER = 1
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
    Plane emission;    // packed light that has no noise; may be absent
    Plane position[3]; // floats, in world space; may be absent

    // Packed. Absent where the shot begins, ends or cuts.
    Plane motion[DIRECTION_COUNT];
    bool repeats_noise; // the renderer used one seed for this frame and a neighbour
    float grain;        // see survey.h
    float aliasing;     // 1 at one sample a pixel, 0 from about four
} Snapshot;

// The frames that one result is made from.
typedef struct {
    const Snapshot *current;
    const Snapshot *others[DIRECTION_COUNT][MOST_REACH]; // nearest first
    int counts[DIRECTION_COUNT];
} Window;

static inline Plane snapshot_plane(const Snapshot *snapshot) {
    return plane_new(snapshot->width, snapshot->height, BORDER);
}

static inline void snapshot_planes(const Snapshot *snapshot, Plane *planes, int count) {
    planes_new(planes, count, snapshot->width, snapshot->height, BORDER);
}

// Another owner of the same pixels, or of none.
static inline Plane plane_shared(Plane plane) {
    if (plane.storage)
        memory_share(plane.storage);
    return plane;
}

// Whether a loop over the frame's rows repays waking the other threads.
static inline bool worth_threads(const Snapshot *snapshot) {
    return (long)snapshot->width * snapshot->height > 1 << 13;
}

// Its albedo, normals and depth, for checking motion.
Guides snapshot_guides(const Snapshot *snapshot);
void snapshot_free(Snapshot *snapshot);
