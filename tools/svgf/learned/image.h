// Pictures of many channels. Each row holds all its channels one after another, so that a kernel that reads
// fifty of them still reads memory in order. An image may keep only its latest rows, in a ring.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int width, height;
    ptrdiff_t row_step, channel_step, start; // in values; `start` is where channel 0 would begin
    int ring;                                // its rows, or 0 for all of them
    uint32_t per_ring;                       // 2^32 over that, rounded up
    void *values;                            // floats or halves; a vector either side of a row may be read
} Image;

// Holds the channels from `first` up to but not including `end`. Contents undefined.
Image image_new(int width, int height, int first, int end, size_t value_size, int kept_rows);
void image_free(Image *image);

static inline ptrdiff_t image_offset(const Image *image, int channel, int y) {
    int laps = (int)((int64_t)y * image->per_ring >> 32);
    return image->start + (y - laps * image->ring) * image->row_step + channel * image->channel_step;
}

static inline float *image_floats(const Image *image, int channel, int y) {
    return (float *)image->values + image_offset(image, channel, y);
}

static inline uint16_t *image_halves(const Image *image, int channel, int y) {
    return (uint16_t *)image->values + image_offset(image, channel, y);
}
