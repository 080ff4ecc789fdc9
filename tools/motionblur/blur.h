// Motion blur. The frame is split into layers and parted into patches once, from its colour, depth and
// paths. Any of its layers can then be blurred with the same weights.
#pragma once

#include "motionblur/draw/draw.h"
#include "motionblur/layers/hidden.h"

typedef struct {
    const Scene *scene;
    Layers layers;
    CellPatches *patches; // for each cell
    Flight *flights;      // from near to far
    int flight_count;
    struct TileFlights {
        const Flight **items;
        int count;
    } * tiles;
} Blur;

// Afterwards, only the scene's window and shutter are needed.
Blur blur_new(const Scene *scene, const Neighbour neighbours[DIRECTION_COUNT], const NeighbourValues *colors);
// `values` are finite, and have the border of the scene's planes. Makes the four planes of the result.
void blur_apply(const Blur *blur, const Plane values[4], const NeighbourValues *others, Plane result[4]);
// Grows each box of a grid of squares with this side to hold all that its values can reach, in this frame or
// from a neighbouring one.
void blur_find_footprints(const Blur *blur, int side, Box *squares);
void blur_free(Blur *blur);
