// FLIP: how visible the difference is when two pictures are flipped between. LDR-FLIP is by Andersson,
// Nilsson, Akenine-Möller, Oskarsson, Åström and Fairchild (2020), and HDR-FLIP by Andersson, Nilsson,
// Shirley and Akenine-Möller (2021).
#pragma once

#include "color/primaries.h"
#include "image/plane.h"
#include "tile.h"

// The mean over the window. `heat`, which may be NULL, covers the window and is raised to each pixel's error.
double flip_mean(Group group, const Plane *heat);

// HDR-FLIP's tone curve, (a x^2 + b x) / (c x^2 + d x + e): Narkowicz's fit to ACES, of 0.6 x.
#define TONE_A (2.51f * 0.36f)
#define TONE_B (0.03f * 0.6f)
#define TONE_C (2.43f * 0.36f)
#define TONE_D (0.59f * 0.6f)
#define TONE_E 0.14f

enum { MOST_EXPOSURES = 32 };

typedef struct {
    float gains[MOST_EXPOSURES];
    int count;
} Exposures;

// From the gain that just shows the reference's brightest pixel to the one that does so for its median.
Exposures flip_exposures(Group group);

typedef struct {
    ChannelKind kind;
    Exposures exposures;
    ColorMatrix to_xyz, from_xyz;                // linear sRGB, and XYZ over white's
    Filter luminance, red_green, blue_yellow[2]; // the eye's contrast sensitivity
    float wide_share;                            // of the first blue-yellow Gaussian
    Filter smooth, edge, point;                  // a Gaussian and its two derivatives
    const Plane *heat;
} FlipSettings;

// A TileMeasure.
SIMD_KERNEL(double, flip_tile, (const Tile *tile, const void *settings));
