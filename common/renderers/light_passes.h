// Cycles' light passes, which sum to the picture:
//
//     the sum over lobes of color * (direct + indirect), plus emission and environment
//
// A file may hold any subset, and volumes are in none of them, so a remainder is always possible.
#pragma once

#include "renderers/roles.h"

typedef enum { LOBE_DIFFUSE, LOBE_GLOSSY, LOBE_TRANSMISSION, LOBE_COUNT } Lobe;

// Each layer has R, G and B, or a NULL part when the frame lacks it.
typedef struct {
    Layer direct, indirect; // light, divided by `color`
    Layer color;
} LobePasses;

typedef struct {
    LobePasses lobes[LOBE_COUNT];
    Layer emission, environment;
} LightPasses;

// Looks in the colour's view layer, under the names of Blender 3 and 4 ("DiffDir") and of Blender 5
// ("Diffuse Direct"). Fails with a line that names the frame when a name is ambiguous.
LightPasses light_passes_find(const Frame *frame, const RoleChoices *choices);
