// For *.simd.c files.
#pragma once

#include "image.h"
#include "svgf/snapshot_vector.h"

// Moves the image's channels from `start` on toward the frame's own, exposed.
VECTOR_INLINE void mix_in_own_frame(const Snapshot *current, int x, int y, int start, vfloat share,
                                    const Image *image) {
    for (int first = start; first < current->channel_count; first += LANES) {
        vfloat own[LANES];
        snapshot_load(current, x, y, first, own);
        for (int channel = first; channel < min_int(first + LANES, current->channel_count); channel++) {
            float *pixel = image_floats(image, channel, y) + x;
            float gain = snapshot_holds_light(current, channel) ? current->exposure / current->scale : 1;
            vstore(pixel, vmix(vload(pixel), own[channel - first] * gain, share));
        }
    }
}
