// Single values of a channel, for scattered reads that would not repay converting it whole.
#pragma once

#include <math.h>
#include <string.h>

#include "image/frame.h"
#include "image/plane.h"
#include "optics/depth.h"

// Places outside the channel's window get its edge. Whole numbers are not meant.
static inline float stored_value(const Channel *channel, int x, int y) {
    Box window = channel->window;
    const char *stored = channel_row(channel, clamp_int(y, window.y, window.y + window.height - 1)) +
                         (size_t)clamp_int(x - window.x, 0, window.width - 1) * pixel_size(channel->type);
    float value;
    if (channel->type != PIXEL_HALF) {
        memcpy(&value, stored, sizeof value);
        return value;
    }
    uint16_t half;
    memcpy(&half, stored, sizeof half);
    uint32_t size = half & 0x7fffU, bits = (size << 13) + ((127 - 15) << 23);
    memcpy(&value, &bits, sizeof value);
    value = size < 0x400 ? (float)size * 0x1p-24f : size < 0x7c00 ? value : NAN;
    return half & 0x8000 ? -value : value;
}

// A plane over `window`, seen as a channel.
static inline Channel plane_as_channel(const Plane *plane, Box window) {
    return (Channel){.type = PIXEL_FLOAT,
                     .window = window,
                     .pixels = (char *)plane->pixels,
                     .row_bytes = (size_t)plane->stride * sizeof(float)};
}

typedef struct {
    Channel channel;
    bool is_inverse; // it holds nearness, and not planar depth
} DepthValues;

// One over depth, and 0 for the sky.
static inline float stored_nearness(const DepthValues *depth, int x, int y) {
    float value = fabsf(stored_value(&depth->channel, x, y));
    return depth->is_inverse ? value : value > 1e-9f && value < DEPTH_SKY ? 1 / value : 0;
}
