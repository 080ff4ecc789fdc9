// Scatter as you gather: Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare"
// (2014), after Sousa, "Graphics Gems from CryENGINE 3" (2013).
#pragma once

#include "defocus/scene.h"

// How many samples span a blur. It changes the sharpness of the rim, not the size.
typedef enum { GATHER_LOW, GATHER_MEDIUM, GATHER_HIGH } GatherQuality;
extern const char *const gather_quality_names[]; // ends with NULL

// Draws every aperture but the cat's eye, which it leaves uncut. Its settings are a GatherQuality.
DefocusMethod gather_defocus;

// For light that is drawn in another way.
typedef struct {
    void (*take)(void *context); // out of the scene's colour, once its silhouettes have been found
    ResultPainter *paint;        // adds it to the result
    void *context;
} GatherExtra;

void gather_with(const DefocusScene *scene, GatherQuality quality, const GatherExtra *extra, RowSink sink);
