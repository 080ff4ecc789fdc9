// Moves every channel of a part into another layout.
#pragma once

#include "job/environment_file.h"

// Light is filtered, and blurred by the roughness. Depth, ids and other data take the nearest pixel.
// `color` lists up to four channels that are light whatever their names, or NULLs. Returns how many were
// light.
int remap_part(Part *part, const StoredEnvironment *stored, Channel *const color[4], EnvironmentShape shape,
               float roughness);
