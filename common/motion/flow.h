// Optical flow: motion from the pictures themselves, by Lucas and Kanade's method over a pyramid.
#pragma once

#include "motion/field.h"

typedef struct {
    Plane words; // four features of a byte each, such as brightness and albedo; the border is 1
    Box window;
} FlowPicture;

// Smooths the picture a little, once, before it is compared with any other.
SIMD_KERNEL(void, flow_prepare, (FlowPicture * picture));
// Makes *field, the motion from the one picture to the other. If it is there already, it is changed only
// where another motion fits clearly better, and differs by over `tolerance` pixels.
SIMD_KERNEL(void, flow_correct,
            (const FlowPicture *from, const FlowPicture *to, float tolerance, Plane *field));
