#include "read.h"

#include "kernels/convert.h"
#include "kernels/finite.h"

static void clear_from(int first, Span span, float *values) {
    memset(values + first, 0, (size_t)(round_up(span.count, SIMD_MOST_LANES) - first) * sizeof(float));
}

void SIMD(read_channel)(const Inputs *inputs, const Channel *channel, Span span, float *values) {
    if (channel)
        channel_read_row(channel, inputs->window.x + span.x, inputs->window.y + span.y, span.count, 0,
                         values);
    clear_from(channel ? span.count : 0, span, values);
}

long SIMD(read_mended)(const Inputs *inputs, const Channel *channel, Span span, float *values) {
    long mended = 0;
    if (channel)
        channel_read_finite_row(channel, inputs->window.x + span.x, inputs->window.y + span.y, span.count,
                                values, &mended);
    clear_from(channel ? span.count : 0, span, values);
    return mended;
}

void SIMD(read_layer)(const Inputs *inputs, const Layer *layer, Span span, float values[3][RUN]) {
    for (int index = 0; index < 3; index++)
        SIMD(read_mended)(inputs, layer->channels[layer->channels[index] ? index : 0], span, values[index]);
}

void SIMD(read_normals)(const Inputs *inputs, Span span, float values[3][RUN]) {
    SIMD(read_layer)(inputs, &inputs->normal, span, values);
    for (int x = 0; x < span.count; x += LANES) {
        vint present =
            (vload(values[0] + x) != 0) | (vload(values[1] + x) != 0) | (vload(values[2] + x) != 0);
        for (int axis = 0; axis < 3; axis++) {
            vfloat value = vload(values[axis] + x);
            vstore(values[axis] + x,
                   vclamp(inputs->unsigned_normals ? vkeep(present, 2 * value - 1) : value, -2, 2));
        }
    }
}

void SIMD(read_nearness)(const Inputs *inputs, Span span, float *values) {
    SIMD(read_channel)(inputs, inputs->depth.channels[0], span, values);
    if (!inputs->depth.part)
        return;
    SIMD(depth_to_inverse)
    (&inputs->depth_encoding, inputs->window.x + span.x, inputs->window.y + span.y, span.count, values);
    for (int x = 0; x < span.count; x += LANES)
        vstore(values + x, vmin(vabs(vload(values + x)), vsplat(1e15f)));
}
