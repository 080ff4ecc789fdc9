// What every defocus method takes and gives.
#pragma once

#include <math.h>

#include "defocus/margin.h"
#include "optics/aperture.h"

enum { DEFOCUS_BORDER = 16 };

// All planes have the same size, finite values, and a border of DEFOCUS_BORDER that repeats the edges.
typedef struct {
    Plane color[4]; // premultiplied R, G, B, A; alpha is 1 where the file has none
    Plane radius;   // signed, in pixels. Empty pixels (all four 0) have the largest radius in the frame
    float least_radius, greatest_radius; // signed extremes of that plane
    Box display;                         // the display window, in the planes' coordinates
    const Aperture *aperture;
    bool is_opaque;     // alpha is 1 everywhere. dofscatter then frees its plane
    Margin margin;      // for payloads
    ptrdiff_t *claimed; // the pixels of small lights, as offsets into the planes; see highlights.h
    int claimed_count;
    // For dofscatter, which alone makes them: the measured coverage of mixed pixels, and what lies in front
    // of the planes in a deep frame.
    struct Coverage *coverage;
    struct DeepLayers *deep;
} DefocusScene;

// The offset of a pixel from the centre of the display window, over half its diagonal.
static inline void off_axis_position(Box display, float x, float y, float off_axis[2]) {
    float width = (float)display.width, height = (float)display.height,
          half_diagonal = hypotf(width, height) / 2;
    off_axis[0] = (x + 0.5f - (float)display.x - width / 2) / half_diagonal;
    off_axis[1] = (y + 0.5f - (float)display.y - height / 2) / half_diagonal;
}

// Gives the sink every row of R, G, B and A.
typedef void DefocusMethod(const DefocusScene *scene, const void *settings, RowSink sink);

// Runs the method; with a fringe or a coloured aperture, once for each colour. Alpha follows green.
void defocus_blur(const DefocusScene *scene, DefocusMethod *method, const void *settings,
                  const CanvasWriter *writer);

enum { RESULT_ROWS = 16 };

// The rows of the result that one thread is working on.
typedef struct {
    int top, end, width;
    Plane planes[4];
} ResultRows;

static inline float *result_row(const ResultRows *result, int plane, int y) {
    return plane_row(&result->planes[plane], y - result->top);
}

// The last step of a method: fills the rows from `top`, a multiple of RESULT_ROWS, to `end`, and hands them
// on.
typedef void ResultPainter(const void *context, const ResultRows *result);
void defocus_paint(const DefocusScene *scene, int top, int end, ResultPainter *paint, const void *context,
                   RowSink sink);

// When true, the channels are best left as they are.
bool defocus_scene_is_sharp(const DefocusScene *scene);
void defocus_scene_free(DefocusScene *scene);
