// Finds the region whose difference noise explains least. docs/comparing.md describes the test.
#pragma once

#include "exrdiff/channel_pair.h"

#define BIAS_OF_NOISE 1

typedef struct {
    double score; // the evidence, over what noise would reach by rare chance: above 1 is a real difference
    Box region;   // in pixels
    double test_mean, reference_mean; // there; NaN for ids
} Bias;

// The frame's `channel_count` channels share the chance of a false alarm.
Bias bias_find(const ChannelPair *pair, int channel_count);
