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
#include "dofscatter/arena.h"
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

// Numbers are kept in 16 bits, which saves memory and its traffic.
enum { POSITION_ONE = 512, PART_ONE = 1 << 14 };
typedef int16_t PatchRow[PATCH];

// Kept only for the patches that have one.
typedef struct {
    PatchRow positions[PATCH]; // among the slices. There is a back surface only where it lies farther
    PatchRow shares[PATCH];
    const float *values[PATCH]; // a row of the patch for each value, which may be shared
} BackSurface;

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
    uint16_t mixed_rows;  // a bit for each in which some of the back surface is visible
    int8_t nearest[SAMPLE_KINDS]; // of `slices`
    SliceSet slices[SAMPLE_KINDS];
    const uint16_t *rows[SAMPLE_KINDS]; // for each slice from the nearest on, a bit for each row that has it
    ValueSet values[SAMPLE_KINDS];      // that are not 0 all over
    const PatchRow *front;              // positions among the slices
    const BackSurface *back;            // or NULL
    // NULL, or the part of the front sample's light that is drawn as a highlight; if negative, of the back's.
    PatchRow *taken;
} Patch;

typedef struct {
    const Scatter *scatter;
    const DefocusScene *scene;
    const Value *values;
    int own_count, value_count; // as in the Subject
    const DeepLayers *deep;     // or NULL
    int width, height;
    ptrdiff_t stride; // of all the planes
    float extent;     // of the aperture, in radii

    Patch *patches;
    int patches_across, patches_down;
    ValueSet mattes;               // and alphas
    SliceSet slices[SAMPLE_KINDS]; // of them all
    Arena *arena;                  // of what they point to, and of whatever else lasts as long

    // Only while the surfaces are being separated.
    Plane eroded; // the least radius within 2 pixels
    Plane peaks;  // the greatest eroded radius of each patch, so that a search can pass it without reading it
} Surfaces;

Surfaces surfaces_separate(const Scatter *scatter);
void surfaces_free(Surfaces *surfaces);
// Grows a box for each patch to hold all the pixels that either method can carry its values to.
void surfaces_grow_footprints(const Surfaces *surfaces, Box *cells);

static inline Patch *patch_at(const Surfaces *surfaces, int column, int row) {
    return &surfaces->patches[(size_t)row * surfaces->patches_across + column];
}

// What a pixel holds.
typedef struct {
    ptrdiff_t at;
    float front, back, share;
    const float *back_values; // PATCH apart; may be NULL if the back surface lies no farther
} Layering;

static inline Layering layering_at(const Surfaces *surfaces, int x, int y) {
    const Patch *patch = patch_at(surfaces, x / PATCH, y / PATCH);
    const BackSurface *back = patch->back;
    ptrdiff_t at = y * surfaces->stride + x;
    x %= PATCH;
    y %= PATCH;
    float front = (float)patch->front[y][x] / POSITION_ONE;
    if (!back)
        return (Layering){at, front, front, 1};
    return (Layering){at, front, (float)back->positions[y][x] / POSITION_ONE,
                      (float)back->shares[y][x] / PART_ONE, back->values[y] + x};
}

// The values of the visible samples, so already multiplied by the parts of the pixel that they cover.
static inline float back_value(const Layering *pixel, int value) {
    return pixel->back_values ? (1 - pixel->share) * pixel->back_values[value * PATCH] : 0;
}

static inline float front_value(const Surfaces *surfaces, const Layering *pixel, int value) {
    return surfaces->values[value].pixels[pixel->at] - back_value(pixel, value);
}

// From the lane of `at` on, in one of the layers that a deep frame has in front of the planes.
static inline const float *layer_values(const Value *value, ptrdiff_t at, int layer) {
    return strip_at(value->deep, at)->layers[layer].values[value->slot] + strip_lane(at);
}

// The patches under a box of pixels, which may lie partly or wholly outside the frame, whose edges repeat.
Box patches_under(const Surfaces *surfaces, Box pixels);
// The slices of each kind of sample under a box of pixels.
void slices_under(const Surfaces *surfaces, Box pixels, SliceSet slices[SAMPLE_KINDS]);

// The wanted values that are not 0 in a slice's samples there.
ValueSet values_under(const Surfaces *surfaces, int slice, Samples samples, Box pixels);

static inline SliceSet slices_of_any_kind(const SliceSet slices[SAMPLE_KINDS]) {
    return slices[SAMPLES_VISIBLE] | slices[SAMPLES_OCCLUDED] | slices[SAMPLES_HIDDEN];
}

// The two passes over a patch.
SIMD_KERNEL(void, survey_patch, (const Surfaces *surfaces, int column, int row));
SIMD_KERNEL(void, separate_patch, (const Surfaces *surfaces, int column, int row, Room *room));

// How far, in pixels, the back surface is continued for each pixel of difference between the radii. The lens
// sees behind an edge by exactly that difference; the excess lets a thin object be bridged from both sides.
#define FILL_REACH 2.0f

#ifdef SIMD_TARGET

VECTOR_INLINE void load_color(const DefocusScene *scene, ptrdiff_t at, vfloat color[4]) {
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        color[channel] = vload(scene->color[channel].pixels + at);
    color[ALPHA] = scene->color[ALPHA].pixels ? vload(scene->color[ALPHA].pixels + at) : vsplat(1);
}

// The offset of a vector in any of the planes, which share a stride. Far outside, it finds the repeated edge.
VECTOR_INLINE ptrdiff_t clamped_offset(const Surfaces *surfaces, int x, int y) {
    return clamp_int(y, 0, surfaces->height - 1) * surfaces->stride +
           clamp_int(x, -DEFOCUS_BORDER, round_up(surfaces->width, SIMD_MOST_LANES));
}
#endif
