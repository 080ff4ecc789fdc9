// Ties each frame to the one before it, with the best motion to be had: the renderer's vectors once they
// are seen to fit the frames, the reverse of the other direction's, the cameras' matrices, or optical
// flow. For the learned presets the flow then corrects the others, in the sky, in mirrors and behind glass.
#pragma once

#include "inputs.h"
#include "motion/viewpoint.h"

// What linking needs of the earlier frame, whose channels may be gone by then.
typedef struct {
    Vectors forward;
    Viewpoint viewpoint;
    Plane nearness; // absent without depth
} Departure;

Departure departure_new(const Inputs *inputs, const Settings *settings);
void departure_free(Departure *departure);

// Sets later->motion[BACKWARD] and, if the settings look ahead, earlier->motion[FORWARD]. Sets neither
// across a cut. `inputs` are the later frame's, which is `step` frames after the earlier.
void motion_link(Snapshot *earlier, const Departure *departure, Snapshot *later, const Departure *arrival,
                 const Inputs *inputs, const Settings *settings, int step);
