#include "image.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "simd/dispatch.h"

Image image_new(int width, int height, int first, int end, size_t value_size, int kept_rows) {
    int ring = max_int(kept_rows, 2);
    // An odd number of cache lines, or the channels of one pixel would fall into a few cache sets.
    int line = 64 / (int)value_size;
    ptrdiff_t channel_step = (ptrdiff_t)(divide_up(round_up(width, 2 * SIMD_MOST_LANES), line) | 1) * line;
    ptrdiff_t row_step = channel_step * (end - first);
    return (Image){width,
                   height,
                   row_step,
                   channel_step,
                   line - first * channel_step,
                   ring,
                   UINT32_MAX / (uint32_t)ring + 1,
                   memory_allocate((size_t)(line + row_step * min_int(ring, height)) * value_size)};
}

void image_free(Image *image) {
    memory_free(image->values);
    *image = (Image){0};
}
