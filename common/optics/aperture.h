// The one aperture model: the shape that a point of light takes when it is out of focus.
#pragma once

#include <stdbool.h>

#include "image/plane.h"
#include "simd/dispatch.h"

enum { APERTURE_MOST_BLADES = 16, APERTURE_PICTURE_SIZE = 512, APERTURE_PICTURE_LEVELS = 9 };

typedef struct Aperture {
    int blades;           // 0 is a disc; 3 to 16 a polygon whose circumradius is the blur radius
    float rotation;       // radians, anticlockwise. At 0, behind the focus plane, one flat side faces right
    float roundness;      // 0 straight blades, 1 a disc
    float squeeze;        // the shape's height over its width, in pixels; the height stays 2r
    float cats_eye;       // 0 to 1: how much the barrel cuts the shape at the frame's corners
    float rim;            // -1 soft, 0 even, 1 bright
    float fringe;         // red's radius is larger, and blue's smaller, by this fraction; see defocus_blur
    float picture_extent; // the picture's farthest open point, in radii
    Plane picture;        // transmission over the square around the disc; no pixels when unused
    Plane halvings[APERTURE_PICTURE_LEVELS - 1]; // of the picture, for small sprites
    struct Aperture *colors; // of a coloured picture: three that hold just its red, green and blue; else NULL
    bool blades_unsaid, rotation_unsaid, squeeze_unsaid; // the frame's header may give these
} Aperture;

#define APERTURE_DISC ((Aperture){.squeeze = 1})

// Gives the aperture a copy of a picture of any size, centred and fitted by its longer side, as it looks
// behind the focus plane. False when no pixel is above 0. Copies of the Aperture share the picture.
bool aperture_set_picture(Aperture *aperture, const Plane *picture);
// The same for a picture in red, green and blue. `picture` becomes their mean, which also stands in for one
// that is all black.
bool aperture_set_colors(Aperture *aperture, const Plane colors[3]);
// The aperture through which that colour passes.
Aperture aperture_for_channel(const Aperture *aperture, int channel);
void aperture_free(Aperture *aperture);

// Whether red, green and blue each have a blur of their own.
static inline bool aperture_parts_colors(const Aperture *aperture) {
    return aperture->fringe != 0 || aperture->colors;
}

// Of that colour's radius over green's.
static inline float aperture_channel_scale(const Aperture *aperture, int channel) {
    return 1 + aperture->fringe * (float)(1 - channel);
}

// Whether it is an evenly lit disc or ellipse, the same all over the frame.
bool aperture_is_round(const Aperture *aperture);
// How far the shape reaches along either axis at most, in radii.
float aperture_extent(const Aperture *aperture);

// The aperture at one size and one place in the frame, ready to be drawn.
typedef struct {
    const Aperture *aperture;
    float radius;         // signed: in front of the focus plane the shape is turned half a turn
    int reach_x, reach_y; // weights are 0 at larger offsets from the centre
    float gain;           // makes the weights sum to 1
    float off_axis_x, off_axis_y;
    float axis[2], blade_turn[2]; // unit vectors: the first flat side's normal, and the turn to the next
    float apothem;                // a flat side's distance from the centre, in radii
    float barrel[2];              // the centre of the opening that makes the cat's eye, in radii
    float measured_weight;        // of the sprite that the gain was taken from
} Sprite;

// `off_axis` is the offset from the frame's centre over half its diagonal. For |radius| of 2 or more; cheap
// enough to call for each highlight. Up to a radius of 16 the weights at whole offsets sum to exactly 1;
// beyond, to within about a thousandth.
Sprite aperture_sprite(const Aperture *aperture, float radius, float off_axis_x, float off_axis_y);

// The same, quicker when `like` is a large sprite of this aperture on the same side of focus. It may be NULL.
Sprite aperture_sprite_like(const Sprite *like, const Aperture *aperture, float radius, float off_axis_x,
                            float off_axis_y);

// The same with a gain of 1, so that its weights are transmissions from 0 to 1. Costs next to nothing.
Sprite aperture_stencil(const Aperture *aperture, float radius, float off_axis_x, float off_axis_y);

// Antialiased weights of the pixels at offsets (x, y), (x + 1, y), ... from the centre, Y down.
// Writes `count` rounded up to 16 values.
SIMD_KERNEL(void, sprite_row, (const Sprite *sprite, float x, float y, int count, float *weights));

// The sum of its weights at whole offsets.
SIMD_KERNEL(float, sprite_total, (const Sprite *sprite));

// Maps the unit square to points of the aperture behind focus (radius 1, Y down), in proportion to its
// transmission; a disc by Shirley and Chiu's concentric map. Returns the sample's weight: 1, or 0 where
// the barrel hides the whole aperture.
float aperture_sample(const Aperture *aperture, float u, float v, float off_axis_x, float off_axis_y,
                      float point[2]);
