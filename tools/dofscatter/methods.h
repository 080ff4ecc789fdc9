// dofscatter's ways of blurring one scene.
#pragma once

#include <stdint.h>

#include "defocus/payload.h"
#include "defocus/scene.h"

enum { ALPHA = 3, MOST_VALUES = 4 + BATCH_MOST_PLANES };

typedef uint64_t ValueSet;

static inline ValueSet value_bit(int value) {
    return (ValueSet)1 << value;
}

// Removes the first value from a set that is not empty, and returns it.
static inline int value_take(ValueSet *set) {
    int value = __builtin_ctzll(*set);
    *set &= *set - 1;
    return value;
}

// A plane to blur. The colour decides every weight, so passes that summed to the colour still do.
typedef struct {
    const float *pixels; // laid out like the scene's
    int channel;         // the colour that it is light of; ALPHA for mattes too
    // In a deep frame, where the layers in front of the plane keep it.
    const struct DeepLayers *deep;
    int slot;
} Value;

// A scene and all that is blurred with it.
typedef struct {
    const DefocusScene *scene;
    int own_count, count; // the first are the scene's own colour, and its alpha if that has a plane
    Value values[MOST_VALUES];
} Subject;

typedef struct {
    const Subject *subject;
    const Subject *plates; // the same view without its foreground, nearest first
    int plate_count;
    ValueSet wanted;
    RowSink sink; // of a row for each value; those that are not wanted are undefined
} Scatter;

typedef void ScatterMethod(const Scatter *scatter);
ScatterMethod scatter_layered, scatter_sorted;

// With no values but its own.
Subject subject_of(const DefocusScene *scene);

// Values that go through the same aperture: all of them, unless it parts the colours.
typedef struct {
    Aperture aperture;
    float scale; // of the radii
    ValueSet values;
} Tint;

// Returns how many there are.
int scatter_tints(const Scatter *scatter, Tint tints[3]);
