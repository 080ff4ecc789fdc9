// How further layers of a frame are put through the blur that its colour got, whatever kind of blur that is.
#pragma once

#include "defocus/canvas.h"

typedef enum {
    PAYLOAD_LIGHT,   // R, G, B and A
    PAYLOAD_COVERAGE // mattes and other values that belong to no colour channel
} PayloadKind;

typedef struct {
    Plane planes[4]; // as canvas_read gives them; the blur may change them
    Layer layer;     // that they hold; its part is NULL if they were computed
} Payload;

// A frame whose layers go into the picture.
typedef struct {
    const Frame *frame;
    const RoleChoices *roles;
} PayloadSource;

enum { BATCH_MOST_LAYERS = 32, BATCH_MOST_PLANES = 56 };

// Layers that are blurred together. A plane that is of no use, or is 0 in every source, has no pixels.
typedef struct {
    int count;
    PayloadKind kinds[BATCH_MOST_LAYERS];
    Payload *payloads[BATCH_MOST_LAYERS]; // one for each source
    RowSink sink;                         // of four rows for each layer, NULL for the planes without pixels
} PayloadBatch;

typedef struct {
    Canvas canvas;
    const PayloadSource *sources; // results are written to the first; most blurs have no other
    int source_count;
    void *context;
    // Blurs one payload from each source into four new planes. Every weight must be decided by the colour, so
    // that the result is linear in the payloads.
    void (*blur)(void *context, const Payload *payloads, PayloadKind kind, Plane result[4]);
    // For Cryptomatte. `cells` has a box for each FOOTPRINT_CELL squared pixels of the planes, row by row,
    // and each must be grown to hold every pixel that the blur can carry its values to.
    void (*find_footprints)(void *context, Box *cells);
    // NULL, or a blur that works its weights out once for many layers.
    void (*blur_batch)(void *context, const PayloadBatch *batch);
} PayloadBlur;

enum { FOOTPRINT_CELL = 16 };
