#include "library.h"

void SIMD(ocio_apply)(const OcioProcessor *processor, Span *span) {
    _Alignas(64) vquad pixels[SPAN_PIXELS];
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = span_load(span, x);
        vfloat even[2] = {vzip_low(color.r, color.b), vzip_high(color.r, color.b)};
        vfloat odd[2] = {vzip_low(color.g, vsplat(1)), vzip_high(color.g, vsplat(1))};
        UNROLLED_FOR (int half = 0; half < 2; half++) {
            vstore(pixels + x + half * LANES / 2, vzip_low(even[half], odd[half]));
            vstore(pixels + x + half * LANES / 2 + LANES / 4, vzip_high(even[half], odd[half]));
        }
    }
    ocio->apply(processor, (float *)pixels, span->count);
    for (int x = 0; x < span->count; x += LANES) {
        vfloat rows[4];
        vquads_to_rows(pixels + x, rows);
        span_store(span, x, (vcolor){rows[0], rows[1], rows[2]});
    }
}
