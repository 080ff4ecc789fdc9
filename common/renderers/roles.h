// Finds the channels that play each role, whichever renderer named them.
#pragma once

#include "base/error.h"
#include "image/frame.h"
#include "optics/depth.h"

typedef enum {
    ROLE_COLOR, // R, G, B, A. A lone Y fills the first three; alpha may be NULL
    ROLE_DEPTH,
    ROLE_COC,
    ROLE_NORMAL,
    ROLE_ALBEDO,
    ROLE_MOTION,         // toward the previous frame
    ROLE_FORWARD_MOTION, // toward the next frame
    ROLE_ID,
    ROLE_POSITION,
    ROLE_ROUGHNESS,
    ROLE_METALNESS,
    ROLE_DIRECT, // direct and indirect light, albedo included: the two sum to the colour
    ROLE_INDIRECT,
    ROLE_MATTE, // never guessed: found only when the user names it
    ROLE_COUNT
} Role;

#define ROLE_BIT(role) (1U << (role))

// The option that names each role's channels: "color", "depth", "coc", "forward-motion", ...
extern const char *const role_names[ROLE_COUNT];

// What the command line said; NULL where it said nothing.
typedef struct {
    const char *channels[ROLE_COUNT]; // --depth NAME: a layer, a channel, or channels joined by commas
    const char *files[ROLE_COUNT];    // --depth-file PATTERN; the source loads these as frame->companions
    const char *layer;                // --layer
    const char *view;                 // --view
    // Not from the command line: the one of a frame's views that the tool is working on. NULL leaves it to
    // --view.
    const char *current_view;
    unsigned needed; // the tool's ROLE_BITs, which pick among view layers; may be 0
} RoleChoices;

// The same choices, for one of a frame's views. `choices` may be NULL.
static inline RoleChoices roles_in_view(const RoleChoices *choices, const char *view) {
    RoleChoices viewed = choices ? *choices : (RoleChoices){0};
    viewed.current_view = view;
    return viewed;
}

typedef struct {
    Part *part; // NULL when the frame has no such role. May belong to a companion
    Channel *channels[4];
    const char *renderer; // whose naming matched, or NULL
    DepthType depth_type; // of ROLE_DEPTH, as that renderer writes it
    // Motion roles: stored values times these are the other frame's position minus this one's, in pixels,
    // Y down.
    float motion_scale[2];
    bool camera_space; // of ROLE_NORMAL and ROLE_POSITION
    bool unsure;       // the depth type, or the motion's sign and scale, is only the likeliest
    bool only_a_guide; // a denoiser's depth, which is not where the surface is
    bool is_unlisted;  // named by the user, or a file's only picture: no renderer's convention says what it
                       // holds
    Part *alpha_part;  // when the colour's alpha is in a part of its own, which must grow with `part`
} Layer;

// Looks in the chosen view, or in the role's companion. Absence is no error (layer->part is NULL). Two
// equally good candidates are, and so are a named channel that is missing and a companion of another size.
bool role_find(const Frame *frame, const RoleChoices *choices, Role role, Layer *layer, Error *error);

// For tools: these fail with a line that names the frame, and print the choice under --verbose.
Layer role_optional(const Frame *frame, const RoleChoices *choices, Role role);
Layer role_required(const Frame *frame, const RoleChoices *choices, Role role);

// The same for depth that must be where the surfaces are.
Layer role_true_depth(const Frame *frame, const RoleChoices *choices);

// Before a tool changes the frame: notes its view layer for later stages, and lets alpha cover the colour.
void roles_prepare(Frame *frame, const RoleChoices *choices);
// Where a new layer that goes with `beside` belongs. Blender 5 drops a pass whose part holds any other
// channel, so in its files this is a part of its own, with the layer's name.
Part *part_for_new_layer(Frame *frame, Part *beside, const char *layer);

// Adds a float channel for a role of one channel to that part, named so that role_find gives it to this view
// and view layer alone. Replaces an earlier one.
Channel *role_add_channel(Frame *frame, const RoleChoices *choices, Role role, Part *beside);

// Any layer by name, in the colour's view layer if there are several: "DiffCol", "Z", "N.X,N.Y,N.Z".
// Components come in R G B A or X Y Z W order. layer->part is NULL when there is none.
bool layer_find(const Frame *frame, const RoleChoices *choices, const char *name, Layer *layer, Error *error);

// Whether the channel holds light, and so may pass through a lossy codec. Depth, normals, motion, ids,
// Cryptomatte and anything unknown do not.
bool channel_is_color(const Part *part, const Channel *channel);

enum { MOST_VIEWS = 8 };
// The frame's stereo views, main one first; returns 1 and a NULL name for a frame without views.
// The caller frees the names.
int frame_views(const Frame *frame, char *names[MOST_VIEWS]);
