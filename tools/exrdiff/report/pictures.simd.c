#include "pictures.h"

#include "exrdiff/metrics/curves.h"

void SIMD(curve_row)(float *row, int count, ChannelKind kind) {
    for (int x = 0; x < count; x += LANES)
        vstore(row + x, vcurve(vclamp(vload(row + x), 0, 1e30f), kind));
}

void SIMD(heat_colors)(float *const rows[3], int count) {
    // Evenly spaced, and each lighter than the last, so that the map also reads in grey.
    static const float stops[][3] = {
        {0, 0, 0}, {0.3f, 0.08f, 0.5f}, {0.75f, 0.2f, 0.4f}, {1, 0.55f, 0.2f}, {1, 1, 0.75f}};
    static const float cyan[3] = {0, 1, 1};
    enum { STEPS = COUNT_OF(stops) - 1 };
    for (int x = 0; x < count; x += LANES) {
        vfloat heat = vload(rows[0] + x);
        UNROLLED_FOR (int component = 0; component < 3; component++) {
            vfloat value = {0};
            UNROLLED_FOR (int step = 0; step < STEPS; step++) {
                value += vclamp(heat * (float)STEPS - (float)step, 0, 1) *
                         (stops[step + 1][component] - stops[step][component]);
            }
            vstore(rows[component] + x, vselect(heat > 1, vsplat(cyan[component]), value));
        }
    }
}
