// Single values of a channel, for scattered reads that would not repay converting it whole.
#pragma once

#include <math.h>
#include <string.h>

#include "image/frame.h"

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
