// The sky's motion, for renderers that give it no vectors.
#pragma once

#include "motion/guides.h"
#include "motion/viewpoint.h"
#include "scene.h"
#include "simd/dispatch.h"

// How a turning or zooming camera shifts the picture, to first order, and the parallax of a moving one. With
// x and y counted from the frame's centre in widths, and n for nearness, the flow in pixels is
//     pan_x + zoom x - roll y + (yaw x + pitch y) x + n (slide_x + advance x)
//     pan_y + zoom y + roll x + (yaw x + pitch y) y + n (slide_y + advance y)
enum { PAN_X, PAN_Y, ZOOM, ROLL, YAW, PITCH, SLIDE_X, SLIDE_Y, ADVANCE, FLOW_TERMS };

typedef struct {
    float terms[FLOW_TERMS];
} Flow;

typedef struct {
    const CameraMove *moves[DIRECTION_COUNT]; // either may be NULL; if both are, the flows count
    Flow velocity, bend;
} SkyMotion;

// Whether the frame shows sky, and the renderer has left its vectors at 0.
bool sky_lacks_vectors(const Scene *scene);
// Finds the camera's motion in the vectors of the scenery. A neighbour's guides, which may be NULL, settle
// whether that was scenery, and otherwise show how the sky slides. False if the sky stands still.
bool sky_estimate(const Scene *scene, const Guides *own, const Guides *neighbour, Direction direction,
                  SkyMotion *motion);
SIMD_KERNEL(void, sky_set_paths, (const Scene *scene, const SkyMotion *motion));
