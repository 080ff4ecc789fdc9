// From a frame's channels to a Snapshot, and to the pictures that motion is estimated from.
#pragma once

#include "inputs.h"

// All but the motion and the surveys. NaNs and infinities in the colour take a neighbour's value, and
// are counted in *mended.
SIMD_KERNEL(Snapshot *, snapshot_capture, (const Inputs *inputs, long *mended));
// A picture for motion/flow.h. Two that are compared must have the same exposure.
SIMD_KERNEL(Plane, snapshot_appearance, (const Snapshot *snapshot, float exposure));
// One over depth.
SIMD_KERNEL(Plane, nearness_capture, (const Inputs *inputs));
