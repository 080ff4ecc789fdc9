// The frame as two surfaces per pixel: the one in front, and the one behind it near silhouettes.
//
// A pixel holds up to three samples. The front surface covers `share` of it. The back surface is seen in the
// rest, and goes on, hidden, under that share. The two visible samples sum to the pixel exactly.
//
// A deep frame needs no such splitting. Its last layer is the front surface, with its other layers before
// that.
#pragma once

#include <stdint.h>
#include <string.h>

#include "defocus/silhouettes.h"
#include "dofscatter/deep/layers.h"
#include "dofscatter/hair/coverage.h"
#include "dofscatter/methods.h"
#include "dofscatter/slice_radii.h"

enum { PATCH = 16 }; // pixels along the side of the squares in which the frame is summarised

typedef enum {
    SAMPLES_VISIBLE,  // that the pinhole saw
    SAMPLES_OCCLUDED, // that a deep frame holds behind those
    SAMPLES_HIDDEN,   // that are guessed, or come from a plate
    SAMPLE_KINDS,
    SAMPLES_BEYOND = SAMPLE_KINDS // no samples, but the coverage of the visible ones at a slice or beyond it
} Samples;

typedef struct {
    float least_radius;
    float behind_edges;   // the greatest radius at any silhouette here; -INFINITY without one
    float farthest_back;  // no surface from behind a silhouette reaches a pixel here with a greater radius
                          // than this
    float light, peak;    // the sum and the greatest of the pixels' brightness
    float log_light, lit; // the sum of its logarithm over the pixels that have any, and their count
    float typical;        // the brightness around here
    float fill_distance;  // from which the fill brought anything here
    bool near_light;      // within two pixels of one that the scene lists as claimed
    SliceSet slices[SAMPLE_KINDS];
} Patch;

typedef struct {
    const DefocusScene *scene;
    const Plane *values;    // the four planes being blurred: the scene's payload, or its colour
    const DeepLayers *deep; // the layers that go with those, or NULL
    const ScatterSettings *settings;
    int width, height;
    float extent; // of the aperture, in radii

    Patch *patches;
    int patches_across, patches_down;

    // Only while the surfaces are being separated: the least radius within 2 pixels, the greatest within 1.
    Plane eroded, dilated;
    Plane peaks; // the greatest eroded radius of each patch, so that a search can pass it without reading it

    // Two 16-bit numbers a pixel each, which saves memory and its traffic; see Layering.
    Plane positions, parts;
    Plane back[4]; // the back surface's values; undefined where there is none
} Surfaces;

Surfaces surfaces_separate(const DefocusScene *scene, const ScatterSettings *settings);
void surfaces_free(Surfaces *surfaces);
// Grows a box for each patch to hold all the pixels that either method can carry its values to.
void surfaces_grow_footprints(const Surfaces *surfaces, Box *cells);

static inline Patch *patch_at(const Surfaces *surfaces, int column, int row) {
    return &surfaces->patches[(size_t)row * surfaces->patches_across + column];
}

enum { POSITION_ONE = 512, PART_ONE = 1 << 14 }; // in those planes' fixed point

// What a pixel holds besides values.
typedef struct {
    float front, back; // positions among the slices. There is a back surface only where it lies farther
    float share;
    float taken; // the part of the front sample's light that is drawn as a highlight; if negative, of the
                 // back's
} Layering;

static inline Layering layering_at(const Surfaces *surfaces, ptrdiff_t at) {
    int16_t numbers[4];
    memcpy(numbers, surfaces->positions.pixels + at, sizeof(float));
    memcpy(numbers + 2, surfaces->parts.pixels + at, sizeof(float));
    return (Layering){(float)numbers[0] / POSITION_ONE, (float)numbers[1] / POSITION_ONE,
                      (float)numbers[2] / PART_ONE, (float)numbers[3] / PART_ONE};
}

// Returns the part as it was stored.
static inline float set_taken(const Surfaces *surfaces, ptrdiff_t at, float taken) {
    int16_t number = (int16_t)(taken * PART_ONE);
    memcpy((char *)(surfaces->parts.pixels + at) + sizeof number, &number, sizeof number);
    return (float)number / PART_ONE;
}

// The values of the visible samples, so already multiplied by the parts of the pixel that they cover.
static inline float back_value(const Surfaces *surfaces, int channel, ptrdiff_t at, float share) {
    return share < 1 ? (1 - share) * surfaces->back[channel].pixels[at] : 0;
}

static inline float front_value(const Surfaces *surfaces, int channel, ptrdiff_t at, float share) {
    return surfaces->values[channel].pixels[at] - back_value(surfaces, channel, at, share);
}

// The patches under a box of pixels, which may lie partly or wholly outside the frame, whose edges repeat.
Box patches_under(const Surfaces *surfaces, Box pixels);
// The slices of each kind of sample under a box of pixels.
void slices_under(const Surfaces *surfaces, Box pixels, SliceSet slices[SAMPLE_KINDS]);

static inline SliceSet slices_of_any_kind(const SliceSet slices[SAMPLE_KINDS]) {
    return slices[SAMPLES_VISIBLE] | slices[SAMPLES_OCCLUDED] | slices[SAMPLES_HIDDEN];
}

// The two passes over a patch.
SIMD_KERNEL(void, survey_patch, (const Surfaces *surfaces, int column, int row));
SIMD_KERNEL(void, separate_patch, (const Surfaces *surfaces, int column, int row));

// How far, in pixels, the back surface is continued for each pixel of difference between the radii. The lens
// sees behind an edge by exactly that difference; the excess lets a thin object be bridged from both sides.
#define FILL_REACH 2.0f

#ifdef SIMD_TARGET

VECTOR_INLINE void load_planes(const Plane planes[4], ptrdiff_t at, vfloat values[4]) {
    UNROLLED_FOR (int channel = 0; channel < 4; channel++)
        values[channel] = vload(planes[channel].pixels + at);
}

VECTOR_INLINE void load_pair(const Plane *plane, ptrdiff_t at, float one, vfloat *first, vfloat *second) {
    vint pair = (vint)vload(plane->pixels + at);
    *first = vfrom_int((vint)((vuint)pair << 16) >> 16) * (1 / one);
    *second = vfrom_int(pair >> 16) * (1 / one);
}

// Both must be whole multiples of 1 / one.
VECTOR_INLINE void store_pair(const Plane *plane, ptrdiff_t at, float one, vfloat first, vfloat second) {
    vstore(plane->pixels + at,
           (vfloat)(((vuint)vto_int(first * one) & 0xffff) | (vuint)vto_int(second * one) << 16));
}

// The offset of a vector in any of the planes, which share a stride. Far outside, it finds the repeated edge.
VECTOR_INLINE ptrdiff_t clamped_offset(const Surfaces *surfaces, int x, int y) {
    return clamp_int(y, 0, surfaces->height - 1) * surfaces->parts.stride +
           clamp_int(x, -DEFOCUS_BORDER, round_up(surfaces->width, SIMD_MOST_LANES));
}
#endif
