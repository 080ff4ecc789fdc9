// The presets `best` and `fast`: one frame, from a window of frames around it.
#pragma once

#include "svgf/debug.h"
#include "svgf/inputs.h"
#include "svgf/settings.h"

// Denoises the frame's own channels.
Debug learned_denoise(const Window *window, const Inputs *inputs, const Settings *settings);
// How many rows its threads work on at a time.
int learned_band(void);
