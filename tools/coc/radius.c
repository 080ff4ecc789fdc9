#include "radius.h"

#include <math.h>

#include "kernels/convert.h"

Ramp ramp_new(double sharp_at, double full_at, double radius, int side) {
    const double narrowest = 1e-20;
    return (Ramp){(float)sharp_at, (float)(side / fmax(fabs(full_at - sharp_at), narrowest)),
                  (float)(side * radius)};
}

// Kernels work on whole vectors, so the span is read to the end of its last one.
static void read_span(const Channel *channel, int x, int y, int count, float outside, float *values) {
    channel_read_row(channel, x, y, round_up(count, SIMD_MOST_LANES), outside, values);
}

static void read_inverse_depth(const DepthSource *source, int x, int y, int count, float *inverse) {
    read_span(source->depth, x, y, count, NAN, inverse);
    SIMD(depth_to_inverse)(&source->encoding, x, y, count, inverse);
    Box window = source->depth->window, span = box_intersection(window, (Box){x, y, count, 1});
    if (!source->seen.pixels || box_is_empty(span))
        return;
    const float *seen = plane_row(&source->seen, y - window.y) + (span.x - window.x);
    inverse += span.x - x;
#pragma omp simd
    for (int index = 0; index < span.width; index++)
        inverse[index] = seen[index] >= 0 ? seen[index] : inverse[index];
}

float inverse_depth_at(const DepthSource *source, int x, int y) {
    float inverse[SIMD_MOST_LANES];
    read_inverse_depth(source, x, y, 1, inverse);
    return inverse[0];
}

void radius_of_span(const DepthSource *source, const RadiusCurve *curve, SpanMasks *masks, int count,
                    float *values) {
    if (source->matte && isnan(source->matte_scale)) {
        for (int index = 0; !source->matte_depth && index < round_up(count, SIMD_MOST_LANES); index++)
            masks->matte_inverse_depth[index] = source->matte_inverse_depth;
        SIMD(override_depth)
        (masks->matte, source->matte_threshold, masks->matte_inverse_depth, count, values);
    }
    SIMD(radius_row)(curve, curve->weapon_mask ? masks->weapon : NULL, count, values);
    if (source->matte && !isnan(source->matte_scale))
        SIMD(scale_by_matte)(masks->matte, source->matte_scale, curve, count, values);
}

static void read_masks(const DepthSource *source, const RadiusCurve *curve, int x, int y, int count,
                       SpanMasks *masks) {
    if (source->matte)
        read_span(source->matte, x, y, count, 0, masks->matte);
    if (source->matte_depth) {
        read_span(source->matte_depth, x, y, count, NAN, masks->matte_inverse_depth);
        SIMD(depth_to_inverse)(&source->encoding, x, y, count, masks->matte_inverse_depth);
    }
    if (curve->weapon_mask)
        read_span(curve->weapon_mask, x, y, count, 0, masks->weapon);
}

void radius_fill(const DepthSource *source, const RadiusCurve *curve, const Channel *radius) {
    Box window = radius->window;
#pragma omp parallel for if ((long)window.width * window.height > 1 << 16)
    for (int y = window.y; y < window.y + window.height; y++)
        for (int x = window.x; x < window.x + window.width; x += SPAN) {
            _Alignas(64) float values[SPAN];
            SpanMasks masks;
            int count = min_int(SPAN, window.x + window.width - x);
            read_inverse_depth(source, x, y, count, values);
            read_masks(source, curve, x, y, count, &masks);
            radius_of_span(source, curve, &masks, count, values);
            channel_write_row(radius, x, y, count, values);
        }
}
