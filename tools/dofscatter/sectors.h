// A slice's blur kernel, cut into the four quarters of the lens.
//
// An occluder blocks one side of the lens before the other. Tracking coverage for each quarter apart lets two
// occluders on the same side overlap instead of adding up, and costs hardly any more taps than the whole
// kernel.
#pragma once

#include "defocus/scene.h"
#include "slice_radii.h"

enum {
    SECTORS = 4,
    TAP_ROWS = 2, // that are blurred together, since loads and not sums limit the speed
    MOST_TAPS = (KERNEL_REACH + 1) * (KERNEL_REACH + TAP_ROWS)
};

typedef struct {
    int offset;              // from the cell being lit to the cell that lights it
    float weights[TAP_ROWS]; // for that cell, and those below it
} Tap;

typedef struct {
    int count;
    float to_fraction; // one over the sum of the weights, or 0
    Tap taps[MOST_TAPS];
} Sector;

typedef struct {
    int reach;
    Sector sectors[SECTORS]; // bit 0 of the index is the lens's right half, bit 1 its lower half
} SliceKernel;

// The aperture at one place in the frame.
typedef struct {
    const Aperture *aperture;
    float off_axis[2];
    float variance[2]; // along each axis, at radius 1
} Pupil;

static inline Box sprite_box(const Sprite *sprite, int x, int y) {
    return (Box){x - sprite->reach_x, y - sprite->reach_y, 2 * sprite->reach_x + 1, 2 * sprite->reach_y + 1};
}

// At the centre of a box of pixels.
Pupil pupil_for_box(const Aperture *aperture, Box display, Box box);
// Three taps each way with the blur's variance. Returns false if the blur is large enough to be drawn
// instead.
bool pupil_small_kernel(const Pupil *pupil, float radius, float weights[3][3]);
// The radius in cells at which to draw the shape: smaller by the variance that its antialiased rim adds, and
// the tents to and from the level.
float pupil_drawn_radius(const Pupil *pupil, float radius, int level);
void slice_kernel_make(const Pupil *pupil, int slice, int row_stride, SliceKernel *kernel);
