#include "shading/environment_read.h"

#include <string.h>

#include "base/memory.h"
#include "kernels/convert.h"

// Radians. Across a box any wider, texels differ too much in solid angle to be averaged alike.
#define COARSEST_PITCH 0.005f
// Shrinking by less than this saves too little to be worth its blur.
#define LEAST_SHRINK 1.3f

Box environment_stored_row(const StoredEnvironment *stored, int row) {
    int width = stored->shape.width, shift = stored->side_by_side && row >= width ? width : 0;
    return (Box){stored->region.x + shift, stored->region.y + row - shift, width, 1};
}

// Gives the texels on and outside each disc's rim the value of the nearest one that is wholly inside.
static void extend_rims(const Environment *map) {
    int width = map->shape.width, height = shape_face_height(map->shape);
    // Rounding to a texel moves by up to 0.71 pixels, so that no texel is both read and written.
    float pixel = 1 / half_span(max_int(min_int(width, height), 2));
    float rim = max_float(1 - 0.5f * pixel, 0.75f * pixel), inside = rim - 0.75f * pixel;
#pragma omp parallel for
    for (int row = 0; row < map->shape.height; row++) {
        int y = row % height;
        for (int x = 0; x < width; x++) {
            float right = face_coordinate((float)x, width), down = face_coordinate((float)y, height);
            float radius = sqrtf(right * right + down * down);
            if (radius <= rim)
                continue;
            long from_x = lroundf((right * inside / radius + 1) * half_span(width));
            long from_y = lroundf((down * inside / radius + 1) * half_span(height));
            if (from_x != x || from_y != y)
                environment_row(map, row)[x] = environment_row(map, row - y + (int)from_y)[from_x];
        }
    }
}

// The stored pixels that one pixel covers, along one side of a face. Only the ends count in part.
typedef struct {
    int first, last;
    float first_weight, last_weight, total;
} Footprint;

static Footprint footprint_of(int pixel, int pixels, int stored_pixels) {
    if (pixels == stored_pixels)
        return (Footprint){pixel, pixel, 1, 1, 1};
    double scale = (double)(stored_pixels - 1) / (pixels - 1);
    double start = fmax((pixel - 0.5) * scale, 0) + 0.5,
           end = fmin((pixel + 0.5) * scale, stored_pixels - 1) + 0.5;
    return (Footprint){(int)start, (int)end, (float)(1 + floor(start) - start), (float)(end - floor(end)),
                       (float)(end - start)};
}

static float footprint_weight(const Footprint *footprint, int pixel) {
    return pixel == footprint->first  ? footprint->first_weight
           : pixel == footprint->last ? footprint->last_weight
                                      : 1;
}

// One thread's rows: of stored values, and of each channel's mean over several of those.
typedef struct {
    float *values, *means[4];
    int length;
} Rows;

static bool average_rows(const StoredEnvironment *stored, Channel *const channels[4], int face,
                         Footprint down, const Rows *rows) {
    bool finite = true;
    for (int index = 0; index < 4; index++) {
        memset(rows->means[index], 0, (size_t)rows->length * sizeof(float));
        for (int y = down.first; y <= down.last && channels[index]; y++) {
            Box line = environment_stored_row(stored, face * shape_face_height(stored->shape) + y);
            channel_read_row(channels[index], line.x, line.y, line.width, 0, rows->values);
            finite &= SIMD(add_finite)(rows->means[index], rows->values,
                                       footprint_weight(&down, y) / down.total, line.width);
        }
    }
    return finite;
}

static inline Texel texel_at(const Rows *rows, int x) {
    return (Texel){rows->means[0][x], rows->means[1][x], rows->means[2][x], rows->means[3][x]};
}

static void average_columns(Rows rows, const Footprint *across, int width, Texel *texels) {
    for (int x = 0; x < width; x++) {
        Footprint columns = across[x];
        Texel sum = texel_at(&rows, columns.first) * columns.first_weight;
        for (int column = columns.first + 1; column <= columns.last; column++)
            sum += texel_at(&rows, column) * footprint_weight(&columns, column);
        texels[x] = sum / columns.total;
    }
}

static EnvironmentShape shape_to_read(const StoredEnvironment *stored, float pitch) {
    pitch = min_float(pitch, COARSEST_PITCH);
    bool shrinks = stored->shape.layout <= LAYOUT_CUBE && pitch > LEAST_SHRINK * shape_pitch(stored->shape);
    return shrinks ? shape_of_pitch(stored->shape.layout, pitch) : stored->shape;
}

Environment environment_read(const StoredEnvironment *stored, Channel *const channels[4], float pitch) {
    Environment map = environment_new(shape_to_read(stored, pitch));
    int width = map.shape.width, face_height = shape_face_height(map.shape);
    Footprint *across = NEW_ARRAY(Footprint, width);
    for (int x = 0; x < width; x++)
        across[x] = footprint_of(x, width, stored->shape.width);
    bool finite = true;
#pragma omp parallel reduction(&& : finite)
    {
        Rows rows = {.length = round_up(stored->shape.width, SIMD_MOST_LANES)};
        rows.values = NEW_ARRAY(float, 5 * rows.length);
        for (int index = 0; index < 4; index++)
            rows.means[index] = rows.values + (index + 1) * rows.length;
#pragma omp for
        for (int row = 0; row < map.shape.height; row++) {
            Footprint down = footprint_of(row % face_height, face_height, shape_face_height(stored->shape));
            finite &= average_rows(stored, channels, row / face_height, down, &rows);
            average_columns(rows, across, width, environment_row(&map, row));
        }
        memory_free(rows.values);
    }
    memory_free(across);
    if (!finite)
        WARNING_ONCE(
            "the environment map has values that are not finite; NaN counts as 0 and infinity as 65504");
    if (stored->bare_rim)
        extend_rims(&map);
    return map;
}
