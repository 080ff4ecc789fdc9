// The trained numbers of a preset, which are built into the program. docs/training.md says how they were
// made.
#pragma once

#include "svgf/settings.h"

enum {
    OUTPUT_GROUP = 8, // every ByteLayer has a multiple of this many outputs
    MOST_LEVELS = 6,
    MOST_PASSES = 6,
    MOST_WIDTH = 128 // of a layer's inputs or outputs
};

typedef struct {
    float *weights, *biases; // [output][input], and [output]
} FloatLayer;

// A convolution whose inputs and weights are bytes.
typedef struct {
    int inputs, outputs;
    float input_scale; // an input's byte is its value times this,
    int zero;          // plus this
    int32_t
        *weights; // [output / OUTPUT_GROUP][row][input / 4][column][output % OUTPUT_GROUP], four to a word
    int32_t *offsets; // take `zero` out of each output's sum again
    float *scales, *biases;
} ByteLayer;

typedef struct {
    int levels, doubled_from, passes;
    int spacings[MOST_PASSES];
    FloatLayer first, own, common, trust; // weigh the frames
    ByteLayer down[MOST_LEVELS], again[MOST_LEVELS], up[MOST_LEVELS], last,
        head; // set the passes' weights
} Weights;

// At one sample, frames differ even where they should all count, so `best` has other weights for that.
Weights *weights_of(Preset preset, float aliasing);
void weights_free(Weights *weights);
// Tells one training from another. The caller frees it.
char *weights_name(void);
