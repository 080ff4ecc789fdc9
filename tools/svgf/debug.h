// What --debug adds to a frame. Both planes are absent without it.
#pragma once

#include "image/plane.h"

typedef struct {
    Plane variance; // of the colour, before the spatial filter
    Plane history;  // how many frames' worth of samples it then held
} Debug;
