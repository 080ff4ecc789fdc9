// Matches the channels of two frames, and finds what makes them unequal before any pixel is read.
#pragma once

#include "channel_pair.h"
#include "scores.h"

typedef enum { RANGE_AUTO, RANGE_HDR, RANGE_LDR } Range;

typedef struct {
    const char *only, *ignore; // layers, as in selection.h; NULL for none
    Range range;
    bool pad_windows;
    bool spares_names; // a frame may lack layers that `only` names, as one file of many may
} PairingRules;

typedef struct {
    Frame *test, *reference; // not owned
    ChannelPair *pairs;      // the main colour first
    int pair_count;
    Group *groups; // they cover the pairs, in order
    int group_count;
} Pairing;

// Channels without a counterpart, and unequal windows or headers, become failures.
Pairing pairing_make(Frame *test, Frame *reference, const PairingRules *rules, FrameResult *result);
// The pair with the same name and window, or NULL.
const ChannelPair *pairing_find(const Pairing *pairing, const ChannelPair *like);
void pairing_free(Pairing *pairing); // a zeroed Pairing is fine
