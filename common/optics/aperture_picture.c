// A custom aperture's picture, resampled to a fixed size and halved repeatedly.
#include <math.h>

#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "optics/aperture.h"

enum { SIZE = APERTURE_PICTURE_SIZE, BORDER = 2 }; // a border of zeros, for bilinear reads

// How much of [low, high) lies in this pixel.
static float overlap(int pixel, float low, float high) {
    return min_float(high, (float)pixel + 1) - max_float(low, (float)pixel);
}

static float box_mean(const Plane *picture, float left, float top, float side) {
    float sum = 0, right = left + side, bottom = top + side;
    for (int y = max_int((int)floorf(top), 0); y < picture->height && (float)y < bottom; y++)
        for (int x = max_int((int)floorf(left), 0); x < picture->width && (float)x < right; x++) {
            float value = plane_row(picture, y)[x];
            if (isfinite(value) && value > 0)
                sum += value * (overlap(x, left, right) * overlap(y, top, bottom) / (side * side));
        }
    return sum;
}

static Plane resample(const Plane *picture, int size) {
    Plane result = plane_filled(size, size, BORDER, 0);
    float side = (float)max_int(picture->width, picture->height) / (float)size;
    float left = ((float)picture->width - side * (float)size) / 2;
    float top = ((float)picture->height - side * (float)size) / 2;
#pragma omp parallel for if (size >= SIZE / 2)
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++)
            plane_row(&result, y)[x] = box_mean(picture, left + side * (float)x, top + side * (float)y, side);
    return result;
}

bool aperture_set_picture(Aperture *aperture, const Plane *picture) {
    Plane fitted = resample(picture, SIZE);
    float peak = 0, farthest_squared = 0;
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) {
            float value = plane_row(&fitted, y)[x];
            float across = (float)(2 * x + 1) / SIZE - 1, down = (float)(2 * y + 1) / SIZE - 1;
            peak = max_float(value, peak);
            if (value > 0)
                farthest_squared = max_float(across * across + down * down, farthest_squared);
        }
    if (peak == 0) {
        plane_free(&fitted);
        return false;
    }
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            plane_row(&fitted, y)[x] /= peak;
    aperture_free(aperture);
    aperture->picture = fitted;
    aperture->picture_extent = sqrtf(farthest_squared) + 3.0f / SIZE; // bilinear reads reach 1.5 pixels
    for (int level = 0; level < APERTURE_PICTURE_LEVELS - 1; level++)
        aperture->halvings[level] =
            resample(level ? &aperture->halvings[level - 1] : &fitted, SIZE >> (level + 1));
    return true;
}

bool aperture_set_colors(Aperture *aperture, const Plane colors[3]) {
    Plane mean = plane_new(colors->width, colors->height, 0);
    bool is_grey = true;
    for (int y = 0; y < mean.height; y++) {
        const float *red = plane_row(&colors[0], y), *green = plane_row(&colors[1], y),
                    *blue = plane_row(&colors[2], y);
        for (int x = 0; x < mean.width; x++) {
            plane_row(&mean, y)[x] = (red[x] + green[x] + blue[x]) / 3;
            is_grey &= !islessgreater(red[x], green[x]) && !islessgreater(green[x], blue[x]);
        }
    }
    bool is_open = aperture_set_picture(aperture, &mean);
    plane_free(&mean);
    aperture->colors = is_open && !is_grey ? NEW_ARRAY(Aperture, 3) : NULL;
    for (int channel = 0; aperture->colors && channel < 3; channel++)
        aperture_set_picture(&aperture->colors[channel], &colors[channel]);
    return is_open;
}

Aperture aperture_for_channel(const Aperture *aperture, int channel) {
    Aperture own = *aperture;
    const Aperture *color = aperture->colors ? &aperture->colors[channel] : NULL;
    own.colors = NULL;
    if (color && color->picture.pixels) {
        own.picture = color->picture;
        memcpy(own.halvings, color->halvings, sizeof own.halvings);
    }
    return own;
}

static void free_picture(Aperture *aperture) {
    plane_free(&aperture->picture);
    planes_free(aperture->halvings, APERTURE_PICTURE_LEVELS - 1);
}

void aperture_free(Aperture *aperture) {
    for (int channel = 0; aperture->colors && channel < 3; channel++)
        free_picture(&aperture->colors[channel]);
    memory_free(aperture->colors);
    aperture->colors = NULL;
    free_picture(aperture);
}
