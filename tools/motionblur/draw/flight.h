// A patch's travels while the shutter is open.
#pragma once

#include "sprite.h"

typedef struct {
    const Patch *patch;
    Box extent; // its pixels, continued outward where it touches the frame's edge; from the cell's corner
    Box swept;  // all that it reaches, in the planes' coordinates
    Smear smear;
    float length; // of its longest streak
} Flight;

Flight flight_of(const Scene *scene, const Patch *patch);
