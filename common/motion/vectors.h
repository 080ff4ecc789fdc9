// A renderer's motion vectors, and what turns them into pixels.
#pragma once

#include "image/plane.h"
#include "renderers/roles.h"

typedef enum { BACKWARD, FORWARD, DIRECTION_COUNT } Direction; // toward the previous frame, or the next

// What the user says of the vectors' convention.
typedef struct {
    float scale[2];  // multiplies the renderer's own convention
    float sign;      // and so does this
    int y_direction; // 1 if their Y points down, -1 if up, 0 for the renderer's own
    bool trust;      // they are not checked against the frames
} VectorSettings;

// Times `scale`, the planes hold the other frame's position minus this one's, in pixels with Y down.
typedef struct {
    Plane axes[2]; // absent when the frame has none
    float scale[2];
} Vectors;

// The `scale` of a motion role's stored values.
void vectors_scale(const Layer *layer, const VectorSettings *settings, float scale[2]);
// `layer` is a motion role, which may be absent.
Vectors vectors_read(const Layer *layer, Box window, const VectorSettings *settings);
void vectors_free(Vectors *vectors);
