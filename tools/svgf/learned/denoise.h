// The presets `best` and `fast`: one frame, from a window of frames around it.
#pragma once

#include "svgf/debug.h"
#include "svgf/inputs.h"
#include "weights.h"

// Denoises the frame's own channels.
Debug learned_denoise(const Window *window, const Inputs *inputs, const Settings *settings,
                      const Weights *weights);
// How many rows it works on at a time: enough for every thread.
int learned_band(void);
