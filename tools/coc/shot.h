// Turns the options, the keys and a frame's header into what the kernels need for that frame.
#pragma once

#include "keys.h"
#include "metering.h"
#include "optics/lens.h"
#include "radius.h"
#include "renderers/camera.h"
#include "settings.h"

// What lasts from frame to frame.
typedef struct {
    const Settings *settings;
    const RoleChoices *roles;
    Keys keys;
    bool depth_type_confirmed;
    int layer; // of those that --layer lists. They share one lens, which the first one sets
    Lens lenses[MOST_VIEWS];
    Follower focus[MOST_VIEWS], light[MOST_VIEWS];
} Shot;

// One view of one frame.
typedef struct {
    const Frame *frame;
    int view;
    Layer color, depth; // the colour may be absent
    Part *part;         // that the radius goes into
    Camera camera;      // the header's, overridden by the options and keys
    Frame *named_matte; // made for --matte, or NULL
    Channel unfiltered; // depth, if it had to be mended
} Take;

// These end the tool, naming the option to give, when a value is missing.
Camera shot_camera(const Shot *shot, const Take *take);
DepthSource shot_depth(Shot *shot, Take *take);
RadiusCurve shot_curve(Shot *shot, const Take *take, const DepthSource *source);
// The matte comes last, since it may stand at the focus distance.
void shot_add_matte(const Shot *shot, Take *take, const RadiusCurve *curve, DepthSource *source);

// The first channel of the layer that an option names.
const Channel *take_channel(const Shot *shot, const Take *take, const char *option, const char *name);
