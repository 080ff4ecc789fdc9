#include "exposure.h"

void SIMD(meter_span)(const Span *span, const float luminance_weights[3], uint64_t histogram[METER_BINS]) {
    enum { OPAQUE_WEIGHT = 256 };
    for (int x = 0; x < span->count; x += LANES) {
        vfloat alpha = vclamp(vload(span->rgba[3] + x), 0, 1);
        vfloat luminance = vcolor_dot(luminance_weights, span_load(span, x));
        vint lit = (luminance > 0) & vis_finite(luminance);
        // Glow has light and no coverage; it counts a little, so that a frame of fire alone is metered.
        vfloat coverage = vselect(alpha > 0, alpha, vsplat(1));
        vint weight = lit & vto_int(alpha * (float)(OPAQUE_WEIGHT - 1) + 1);
        vfloat position = (vlog2(luminance / coverage) + (float)METER_STOPS) * (float)METER_BINS_PER_STOP;
        vint bin = vto_int(vclamp(position, 0, METER_BINS - 1));
        UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
            histogram[bin[lane]] += (uint64_t)weight[lane];
    }
}
