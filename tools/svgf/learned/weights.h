// The trained numbers of a preset, which are built into the program. docs/training.md says how they were
// made.
#pragma once

#include "svgf/settings.h"

enum {
    OUTPUT_GROUP = 8, // every layer has a multiple of this many outputs
    ROW_PRODUCTS = 6, // by which a 3x3 layer makes four rows, in place of twelve
    MOST_LEVELS = 6,
    MOST_PASSES = 6,
    MOST_WIDTH = 128 // of a layer's inputs or outputs
};

// A convolution. The weights are [product][output / OUTPUT_GROUP][input][column][output % OUTPUT_GROUP]; a
// 1x1 layer has one product and one column.
typedef struct {
    int inputs, outputs, side;
    float *weights, *biases;
} NetworkLayer;

typedef struct {
    int levels, doubled_from, passes;
    int spacings[MOST_PASSES];
    NetworkLayer first, own, common, trust; // weigh the frames
    NetworkLayer down[MOST_LEVELS], again[MOST_LEVELS], up[MOST_LEVELS], last,
        head; // set the passes' weights
} Weights;

Weights *weights_of(Preset preset);
void weights_free(Weights *weights);
// Tells one training from another. The caller frees it.
char *weights_name(void);
