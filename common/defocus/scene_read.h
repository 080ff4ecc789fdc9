// From a frame's colour and coc to the planes that a defocus method takes.
#pragma once

#include "defocus/canvas.h"
#include "defocus/scene.h"

typedef struct {
    const char *origin; // for messages
    Layer color, coc;
    Aperture aperture; // on this frame's pixels. Scenes point here, so the input must outlive them
} DefocusInput;

DefocusInput defocus_find(const Frame *frame, const RoleChoices *roles, const Aperture *aperture);

// The data window, grown by the blur's reach as far as the display window, and any margin.
Canvas defocus_canvas(const DefocusInput *input);

// NaN and infinity take a neighbour's value and are counted in one warning; a radius over LIMIT_RADIUS ends
// the tool.
DefocusScene defocus_scene_read(const DefocusInput *input, const Canvas *canvas);

// Steps of the above, for reading a scene in another way.
Canvas defocus_canvas_for_radius(const DefocusInput *input, float radius);
// Has no colour planes, and radii that are not yet set.
DefocusScene defocus_scene_start(const DefocusInput *input, const Canvas *canvas);
// Notes the extremes of the finite radii, and gives the greatest to the empty pixels, whose radii are
// infinite.
void defocus_scene_set_range(DefocusScene *scene, const char *origin, float least, float greatest,
                             bool any_empty);
