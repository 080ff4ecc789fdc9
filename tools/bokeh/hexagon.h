#pragma once

#include "defocus/gather/texels.h"

// Takes no settings, and draws a hexagon whatever the aperture's blades; its rotation and squeeze count.
DefocusMethod hexagon_defocus;

// Blurs by 3x3, or slanted lines would cross a single bright texel unevenly and leave stripes. Takes that
// blur, and the blur of reading between texels, off the row's radii.
SIMD_KERNEL(void, soften_row, (const Texels *from, const Texels *to, const Plane *radii, int y));

// Gives each texel the mean of those between it and `direction` times its radius away.
//
// The pass runs along slanted lines, one texel apart. A line's steps are the rows if it is steep, else the
// columns; `along` and `across` say so in each array's own strides.
typedef struct {
    const Texels *from, *to;
    const Plane *radii;
    bool adds; // to what is there
    bool is_steep;
    int length, breadth; // texels along and across
    float slope;         // texels across for each step
    float reach;         // signed steps for each unit of radius
} SkewedPass;

// Fills the texels that lie between lines.first and lines.end. `scratch` holds 2 * length + 1 sums.
SIMD_KERNEL(void, skewed_box_lines, (const SkewedPass *pass, Span lines, TexelSum *scratch));
