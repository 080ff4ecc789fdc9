// Scenes that lie one behind another, blurred as one picture.
//
// Under a first scene with transparency the others are layers: each is blurred alone, and they are
// composited. An opaque one would hide such layers, so there they are clean plates, and supply what its
// foreground hides. Deep frames are neither: when all are deep, their samples make one scene.
#pragma once

#include "deep/layers.h"
#include "methods.h"

enum { MOST_SCENES = 32 };

typedef struct {
    ScatterMethod *method;
    int count;
    bool plates;
    DefocusScene scenes[MOST_SCENES]; // the first, then the others from near to far
    DeepSource sources[MOST_SCENES];  // the inputs that each was read from
    const DefocusInput *inputs;
    Canvas canvas;
    bool color_done;
} Stack;

// The inputs must outlive the stack.
void stack_open(Stack *stack, const DefocusInput *inputs, int count, const Canvas *canvas,
                ScatterMethod *method);
// Uses the antialiased depth of the inputs' frames, where they have it.
void stack_measure_coverage(Stack *stack, const PayloadSource *frames);
void stack_close(Stack *stack);

// The functions of a PayloadBlur, whose context is the stack. The first blur takes the colour along, and
// writes it to the first input.
void stack_blur_payloads(void *context, const Payload *payloads, PayloadKind kind, Plane result[4]);
void stack_find_footprints(void *context, Box *cells);
void stack_blur_batch(void *context, const PayloadBatch *batch);
// Blurs and writes the colour, unless one of those has.
void stack_blur_color(Stack *stack);
