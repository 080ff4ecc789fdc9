// Scatter as you gather: Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare"
// (2014), after Sousa, "Graphics Gems from CryENGINE 3" (2013).
#pragma once

#include "defocus/scene.h"

// How many samples span a blur. It changes the sharpness of the rim, not the size.
typedef enum { GATHER_LOW, GATHER_MEDIUM, GATHER_HIGH } GatherQuality;
extern const char *const gather_quality_names[]; // ends with NULL

// Draws every aperture but the cat's eye, which it leaves uncut. Its settings are a GatherQuality.
DefocusMethod gather_defocus;

// The same for `part`, a scene that differs in colour only, with silhouettes found in the whole.
void gather_part(const DefocusScene *whole, const DefocusScene *part, GatherQuality quality, Plane result[4]);
