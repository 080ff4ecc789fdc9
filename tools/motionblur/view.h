// The channels of one view of one frame that motion blur reads.
#pragma once

#include "motion/guides.h"
#include "motion/viewpoint.h"
#include "scene.h"

typedef struct {
    VectorSettings vectors;
    int depth_type; // a DepthType, or -1 for the renderer's own
    float clip[2];  // for the types that need it
    const char *const *passes;
    int pass_count;
} Settings;

typedef struct {
    const Frame *frame; // NULL for a neighbour that is not there
    Layer color, depth, motion[DIRECTION_COUNT];
    Camera camera;
    DepthEncoding encoding;
    Box window;
    DepthValues depths;
    Plane nearness; // over the window; may be absent
    Channel mended; // the depth, if the renderer has filtered it
} View;

// Fails if the colour, the depth or both directions of vectors are missing. `frame` may be NULL.
View view_find(const Frame *frame, const RoleChoices *roles, const Settings *settings);
// A neighbour's depth is converted to a plane only if single values of it cannot be read.
void view_read_depth(View *view, Box window, bool is_neighbour);
void view_free(View *view);

// Which of its vectors to use for this direction: those, or else the others turned round.
static inline Direction view_vectors_toward(const View *view, Direction direction) {
    return view->motion[direction].part ? direction : !direction;
}

// Colour and depth, or depth alone.
Guides view_guides(const View *view);
Guides view_depth_guides(const View *view);
