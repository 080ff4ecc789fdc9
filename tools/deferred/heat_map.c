#include "heat_map.h"

#include <math.h>

#include "base/memory.h"
#include "output/output_file.h"
#include "png/png.h"

// The scale is fixed, so that frames and methods can be compared.
static const float ramp[][3] = {{0, 0, 1}, {0, 1, 1}, {0, 1, 0}, {1, 1, 0}, {1, 0, 0}, {1, 1, 1}};

static void make_row(const void *context, int y, float *const rows[4]) {
    const Plane *counts = context;
    for (int x = 0; x < counts->width; x++) {
        float count = plane_row(counts, y)[x], place = clamp_float(log2f(count) / 2, 0, COUNT_OF(ramp) - 1);
        int step = min_int((int)place, COUNT_OF(ramp) - 2);
        for (int channel = 0; channel < 3; channel++)
            rows[channel][x] =
                count > 0 ? mix_float(ramp[step][channel], ramp[step + 1][channel], place - (float)step) : 0;
    }
}

void heat_map_save(const Plane *light_counts, const char *path) {
    PngFormat format = {light_counts->width, light_counts->height, .channel_count = 3, .bits = 8,
                        .display = DISPLAY_SRGB};
    size_t size;
    void *bytes = png_encode_rows(&format, make_row, light_counts, &size);
    output_file_save(path, bytes, size);
    memory_free(bytes);
}
