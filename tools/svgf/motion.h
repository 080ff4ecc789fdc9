// Ties each frame to the one before it, with the best motion to be had: the renderer's vectors once they
// are seen to fit the frames, the reverse of the other direction's, the cameras' matrices, or a match.
#pragma once

#include "inputs.h"
#include "motion/viewpoint.h"

// What linking needs of the earlier frame, whose channels may be gone by then.
typedef struct {
    Vectors forward;
    Viewpoint viewpoint;
} Trail;

Trail trail_new(const Inputs *inputs, const Settings *settings);
void trail_free(Trail *trail);

// Sets later->motion[BACKWARD] and, if the settings look ahead, earlier->motion[FORWARD]. Sets neither
// across a cut. `inputs` are the later frame's.
void motion_link(Snapshot *earlier, const Trail *trail, Snapshot *later, const Inputs *inputs,
                 const Settings *settings);
