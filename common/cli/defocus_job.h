// The steps that every defocus tool takes around its method.
#pragma once

#include "cli/job.h"
#include "defocus/defocus.h"

typedef struct {
    const char *origin; // for messages
    Layer color, coc;
    Box data;          // the colour's data window as it was read; everything outside is empty
    Aperture aperture; // on this frame's pixels. Scenes point here, so the input must outlive them
} DefocusInput;

DefocusInput defocus_find(const Frame *frame, const RoleChoices *roles, const Aperture *aperture);

// The box that the blur needs: the data window, grown by the blur's reach as far as the display window.
Box defocus_window(const DefocusInput *input);

// The planes for `window`, 20 bytes a pixel. NaN and infinity take a neighbour's value and are counted in
// one warning; a radius over LIMIT_RADIUS ends the tool.
DefocusScene defocus_scene_read(const DefocusInput *input, Box window);
void defocus_scene_free(DefocusScene *scene);
// When true, the channels are best left as they are.
bool defocus_scene_is_sharp(const DefocusScene *scene);

// Any channel as a plane like the scene's, to be a payload; NULL gives zeros. Adds the NaNs and infinities
// that it replaced to *replaced.
Plane defocus_plane_read(const Channel *channel, Box window, long *replaced);

// Runs the method; with a fringe, once for each colour. Alpha follows green.
void defocus_blur(const DefocusScene *scene, DefocusMethod *method, const void *settings, Plane result[4]);

// Grows the layer's part to hold `window`, and replaces the layer's channels. The fourth is alpha: it is
// capped at 1, in the plane too.
void defocus_write(const Layer *layer, Box window, const Plane result[4]);

// Says, once for the whole job, that the frame has light passes besides the colour and the `blurred` layers.
void defocus_notice_sharp_passes(const Frame *frame, const RoleChoices *roles, const Layer *blurred,
                                 int blurred_count);

// All of the above, in order.
void defocus_frame(Job *job, Frame *frame, const Aperture *aperture, DefocusMethod *method,
                   const void *settings);
