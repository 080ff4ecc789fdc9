// The planes on which a blur works: how far they reach, and how layers get onto them and back. Nothing here
// depends on the kind of blur.
#pragma once

#include "image/plane.h"
#include "renderers/roles.h"

enum { CANVAS_BORDER = 16 };

typedef struct {
    Box window;    // what the planes stand for, in the frame's coordinates
    Box output;    // the part of that which is written back
    bool in_place; // no other frame shares the pixels, so results may go over them
} Canvas;

// Whether the colour's data window leaves a part of the display window empty, for a blur to spread into.
bool layer_is_cropped(const Layer *color);
// The colour's data, overscan included, grown by `reach` pixels as far as the display window. Both eyes of a
// stereo frame get the same answer, even after the first has been written.
Canvas canvas_around(const Layer *color, int reach);

// Planes have finite values, and a border of CANVAS_BORDER that repeats their edges. NaN and infinity take a
// neighbour's value and are added to *replaced. A NULL channel gives zeros.
Plane canvas_read(const Canvas *canvas, const Channel *channel, long *replaced);
// R, G, B and A. Without an alpha channel, alpha is 1 wherever the colour has data.
void canvas_read_color(const Canvas *canvas, const Layer *color, Plane planes[4], long *replaced);
// The same for row y of the planes.
void canvas_read_color_row(const Canvas *canvas, const Layer *color, int y, float *const rows[4],
                           long *replaced);

// Grows the layer's part to hold the output, and replaces the layer's channels. Alpha is capped at 1, in its
// plane too.
void canvas_write(const Canvas *canvas, const Layer *layer, const Plane planes[4]);

// Takes a piece of a row of each blurred plane, and may change them. Threads call it at once.
typedef struct {
    void (*write)(void *context, Box row, float *const values[]);
    void *context;
} RowSink;

// canvas_write in pieces, for a blur that keeps no planes of its result.
typedef struct {
    Canvas canvas;
    Channel *channels[4]; // that are written; the others are NULL
    bool has_alpha;
} CanvasWriter;

// Whether that one of a layer's four planes is ever written.
bool canvas_writes(const Layer *layer, int index);
// The layer's old values are lost.
CanvasWriter canvas_writer(const Canvas *canvas, const Layer *layer);
// `row` is in the planes' coordinates, and its values are padded like theirs. Threads may write at once.
void canvas_write_row(const CanvasWriter *writer, Box row, float *const values[4]);
