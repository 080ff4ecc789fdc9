// The depth of what is seen through flat glass or in a flat mirror, which blurs as if it stood at the end of
// the whole path. Curved ones are lenses of their own, and keep the depth of their surface.
#pragma once

#include "optics/depth.h"
#include "renderers/camera.h"

// One over that depth for each pixel of the depth channel's window, and negative elsewhere. It has no pixels
// if the frame shows nothing so, or lacks the passes: Denoising Depth, which is the length of the whole path,
// and beside it Denoising Normal, which is 0 where the path ends in the sky. `gain` is the lens's, or NAN.
Plane see_through_depth(const Frame *frame, const RoleChoices *roles, const Channel *depth,
                        const Projection *projection, float gain);
