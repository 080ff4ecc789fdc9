#include "outlines.h"

#include <math.h>

#include "kernels/convert.h"

enum { PROBE_DISTANCE = 4 }; // past the rim, and the side of a thick pane

#define FREE_EDGE 0.9f      // of the surface's inverse depth, under which what lies beside it is no frame
#define LEAST_CONTRAST 0.1f // across the edge, beyond what texture gives; clear glass has less
#define STEEPEST 0.8f       // pixels of radius for each pixel from the outline, which makes no silhouette

static float contrast(const Outlines *outlines, const EdgePoint *point, int distance) {
    float difference = 0, sum = 1e-30f;
    for (int channel = 0; channel < 3; channel++) {
        float values[2];
        for (int end = 0; end < 2; end++)
            channel_read_row(outlines->color->channels[channel],
                             outlines->window.x + point->x + end * distance * point->outward[0],
                             outlines->window.y + point->y + end * distance * point->outward[1], 1, 0,
                             &values[end]);
        difference += fabsf(values[0] - values[1]);
        sum += fabsf(values[0]) + fabsf(values[1]);
    }
    return clamp_float(difference / sum, 0, 1);
}

static bool is_free(const Outlines *outlines, const EdgePoint *point) {
    const Plane *inverse = outlines->inverse_depth;
    Box beside = {point->x + PROBE_DISTANCE * point->outward[0],
                  point->y + PROBE_DISTANCE * point->outward[1], 1, 1};
    return box_contains((Box){0, 0, inverse->width, inverse->height}, beside) &&
           plane_row(inverse, beside.y)[beside.x] < FREE_EDGE * plane_row(inverse, point->y)[point->x];
}

void outlines_note(void *context, const EdgePoint *points, int count) {
    Outlines *outlines = context;
    float excess = 0;
    for (const EdgePoint *point = points; outlines->color->part && point < points + count; point++)
        if (is_free(outlines, point))
            excess += contrast(outlines, point, PROBE_DISTANCE) - contrast(outlines, point, -PROBE_DISTANCE) -
                      LEAST_CONTRAST;
    if (excess > 0 && !outlines->distance.pixels)
        outlines->distance = plane_filled(outlines->window.width, outlines->window.height, 1, INFINITY);
    for (const EdgePoint *point = points; excess > 0 && point < points + count; point++)
        if (is_free(outlines, point))
            plane_row(&outlines->distance, point->y + point->outward[1])[point->x + point->outward[0]] = 0;
}

// Two sweeps of a chamfer distance, within what is seen through.
static void spread_distances(const Plane *distance, const Plane *seen) {
    for (int way = 1; way >= -1; way -= 2) {
        for (int y = way > 0 ? 0 : seen->height - 1; y >= 0 && y < seen->height; y += way) {
            float *row = plane_row(distance, y), *earlier = plane_row(distance, y - way);
            for (int x = way > 0 ? 0 : seen->width - 1; x >= 0 && x < seen->width; x += way)
                if (plane_row(seen, y)[x] >= 0)
                    row[x] = min_float(row[x],
                                       min_float(min_float(row[x - way], earlier[x]) + 1,
                                                 min_float(earlier[x - 1], earlier[x + 1]) + (float)M_SQRT2));
        }
    }
}

void outlines_limit(Outlines *outlines, float gain, const Plane *seen) {
    if (outlines->distance.pixels && gain > 0) {
        spread_distances(&outlines->distance, seen);
#pragma omp parallel for
        for (int y = 0; y < seen->height; y++) {
            float *own = plane_row(seen, y);
            for (int x = 0; x < seen->width; x++)
                if (own[x] >= 0)
                    own[x] = max_float(own[x], plane_row(outlines->inverse_depth, y)[x] -
                                                   STEEPEST * plane_row(&outlines->distance, y)[x] / gain);
        }
    }
    plane_free(&outlines->distance);
}
