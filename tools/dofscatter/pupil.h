// The aperture at one place in the frame, drawn small with the right variance.
#pragma once

#include "defocus/scene.h"
#include "slice_radii.h"

typedef struct {
    const Aperture *aperture;
    int reach; // of the largest shape that it draws, in cells
    float off_axis[2];
    float variance[2]; // along each axis, at radius 1
    bool has_hard_rim;
} Pupil;

// A shape whose weights sum to 1, with its centre at [reach][reach].
typedef struct {
    int reach;
    float weights[2 * MOST_KERNEL_REACH + 1][2 * SIMD_MOST_LANES];
} Drawing;

static inline Box sprite_box(const Sprite *sprite, int x, int y) {
    return (Box){x - sprite->reach_x, y - sprite->reach_y, 2 * sprite->reach_x + 1, 2 * sprite->reach_y + 1};
}

Pupil pupil_at(const Aperture *aperture, Box display, float x, float y, int reach);
// Three taps each way with the blur's variance. Returns false if the blur is large enough to be drawn
// instead.
bool pupil_small_kernel(const Pupil *pupil, float radius, float weights[3][3]);
// The radius in cells at which to draw the shape: smaller by the variance that its antialiased rim adds, and
// the tents to and from the level.
float pupil_drawn_radius(const Pupil *pupil, float radius, int level);
// At just this radius.
void pupil_draw(const Pupil *pupil, float radius, Drawing *drawing);
// Whichever of those ways suits a blur of this radius in cells.
void pupil_draw_kernel(const Pupil *pupil, float radius, int level, Drawing *drawing);
