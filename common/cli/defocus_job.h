// The steps that a defocus tool takes around its method.
#pragma once

#include "cli/job.h"
#include "defocus/scene.h"
#include "renderers/aovs.h"

// Says, once for the whole job, that the frame has light passes besides the colour and `blurred`, which may
// be NULL.
void defocus_notice_sharp_passes(const Frame *frame, const RoleChoices *roles, const AovList *blurred);

// Blurs the frame's colour in place.
void defocus_frame(Job *job, Frame *frame, const Aperture *aperture, DefocusMethod *method,
                   const void *settings);
