#include "survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/convert.h"

enum { NOISE_SPOTS = 1024, CREASE_SPOTS = 4096, EDGE_ROWS = 64 };

static float light_at(const Snapshot *snapshot, int x, int y) {
    float values[AT_PASSES], color = 0, albedo = 0.024f;
    snapshot_read(snapshot, x, y, values);
    for (int component = 0; component < 3; component++) {
        color += fabsf(values[AT_COLOR + component]);
        albedo += values[AT_ALBEDO + component];
    }
    return snapshot->has_depth && values[AT_SURFACE] <= SURFACE_OF_SKY ? NAN : color / albedo;
}

// The finest diagonal wavelet over the mean, from -1 to 1. Ramps and straight edges give 0; sky and black
// give NaN.
static float noise_at(const Snapshot *snapshot, int x, int y) {
    if (x < 0 || y < 0 || x >= snapshot->window.width || y >= snapshot->window.height)
        return NAN;
    float falling = light_at(snapshot, x, y) + light_at(snapshot, x + 1, y + 1);
    float rising = light_at(snapshot, x + 1, y) + light_at(snapshot, x, y + 1);
    return (falling - rising) / (falling + rising);
}

// The mean size of the noise beside the light: about 0.35 at one sample indoors, and 0 in a clean frame.
static float relative_noise(const Snapshot *snapshot) {
    float sum = 0, count = 0;
    for (int index = 0; index < NOISE_SPOTS; index++) {
        Spot spot = survey_spot(index, snapshot->window.width, snapshot->window.height);
        float noise = fabsf(noise_at(snapshot, spot.x, spot.y));
        if (!isnan(noise)) {
            sum += noise;
            count++;
        }
    }
    return sum / max_float(count, 1);
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// The noise beside the light that nine places in ten stay under.
static float heavier_noise(const Snapshot *snapshot) {
    enum { SPOTS = 256, AROUND = 5 };
    static const int offsets[AROUND][2] = {{0, 0}, {3, 1}, {-1, 3}, {-3, -1}, {1, -3}};
    float levels[SPOTS];
    int count = 0;
    for (int index = 0; index < SPOTS; index++) {
        Spot spot = survey_spot(index, snapshot->window.width, snapshot->window.height);
        float around[AROUND];
        int found = 0;
        for (int place = 0; place < AROUND; place++) {
            around[found] = fabsf(noise_at(snapshot, spot.x + offsets[place][0], spot.y + offsets[place][1]));
            found += !isnan(around[found]);
        }
        qsort(around, (size_t)found, sizeof(float), compare_floats);
        if (found > AROUND / 2)
            levels[count++] = around[1]; // an edge can hardly cross four of the five
    }
    qsort(levels, (size_t)count, sizeof(float), compare_floats);
    return count > SPOTS / 16 ? levels[count * 9 / 10] : 1;
}

float survey_samples(const Snapshot *snapshot, double stated) {
    // Noise falls as the root of the samples, from somewhere between these at one.
    const double least_noise = 0.12, most_noise = 1.5;
    double noise = fmax(heavier_noise(snapshot), 1e-4);
    return (float)(stated > 0 ? fmin(stated, pow(most_noise / noise, 2)) : pow(least_noise / noise, 2));
}

bool survey_repeated_noise(const Snapshot *earlier, const Snapshot *later) {
    // Independent noise agrees this closely at about one spot in six.
    const float closeness = 0.25f, least_share = 0.35f, least_noise = 0.004f;
    int alike = 0, count = 0;
    for (int index = 0; index < NOISE_SPOTS; index++) {
        Spot spot = survey_spot(index, later->window.width, later->window.height);
        float now = noise_at(later, spot.x, spot.y);
        float before = noise_at(earlier, spot.x + later->window.x - earlier->window.x,
                                spot.y + later->window.y - earlier->window.y);
        float size = fabsf(now) + fabsf(before);
        // Where most samples are black the noise is often exactly 1 or -1, whatever the seed.
        if (size > least_noise && size < 2) {
            alike += fabsf(now - before) < closeness * size;
            count++;
        }
    }
    return (float)alike > least_share * (float)count;
}

static float guide_distance(const float *guide, const float *other) {
    return fabsf(guide[0] - other[0]) + fabsf(guide[1] - other[1]) + fabsf(guide[2] - other[2]);
}

// Among the steps in a guide that have level ground on both sides, the share with no blended pixel: most at
// one sample a pixel, a quarter at four. Textures can be soft of themselves, so silhouettes count for more.
static float hard_edge_share(const Snapshot *snapshot) {
    const float least_step = snapshot->has_albedo ? 0.25f : 0.6f, level = 0.04f, unblended = 0.01f,
                silhouette_weight = 30, silhouette_stops = 0.15f;
    Box window = snapshot->window;
    ptrdiff_t next = snapshot->channel_count;
    float *row = memory_allocate((size_t)(window.width * next) * sizeof(float)), hard = 1, all = 1;
    for (int y = 0; y < window.height; y += divide_up(window.height, EDGE_ROWS)) {
        SIMD(floats_from_stored)(snapshot_pixel(snapshot, 0, y), PIXEL_HALF, row, window.width * (int)next);
        for (int x = 2; x + 3 < window.width; x++) {
            const float *pixel = row + x * next,
                        *guide = pixel + (snapshot->has_albedo ? AT_ALBEDO : AT_NORMAL);
            if (guide_distance(guide, guide + next) < least_step / 2)
                continue;
            float steps[5], step = guide_distance(guide - next, guide + 2 * next);
            for (int index = 0; index < 5; index++)
                steps[index] = guide_distance(guide + (index - 2) * next, guide + (index - 1) * next);
            float outer = max_float(steps[0], steps[4]), inner = max_float(steps[1], steps[3]);
            if (step < least_step || steps[2] < step / 2 || outer > level * step)
                continue;
            bool silhouette =
                fabsf(pixel[AT_SURFACE - next] - pixel[AT_SURFACE + 2 * next]) > silhouette_stops;
            float weight = silhouette ? silhouette_weight : 1;
            all += weight;
            hard += inner < 3 * outer + unblended * step ? weight : 0;
        }
    }
    memory_free(row);
    return hard / all;
}

// Among the creases, the share where a normal is short: the mean of samples on both sides. One sample gives
// none.
static float blended_crease_share(const Snapshot *snapshot) {
    const float least_step = 0.6f, shortest = 0.05f, longest = 0.9f;
    float blended = 0, all = 1;
    for (int index = 0; index < CREASE_SPOTS; index++) {
        Spot spot = survey_spot(index, snapshot->window.width, snapshot->window.height);
        float pixels[2][AT_PASSES];
        bool either = false;
        for (int side = 0; side < 2; side++) {
            snapshot_read(snapshot, spot.x + side, spot.y, pixels[side]);
            const float *normal = pixels[side] + AT_NORMAL;
            float square = normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2];
            either |= square > shortest && square < longest;
        }
        if (guide_distance(pixels[0] + AT_NORMAL, pixels[1] + AT_NORMAL) > least_step) {
            all++;
            blended += either;
        }
    }
    return blended / all;
}

static float ramp(float value, float from, float to) {
    return clamp_float((value - from) / (to - from), 0, 1);
}

float survey_aliasing(const Snapshot *snapshot) {
    const float hard_at_four_samples = 0.25f, hard_at_one_sample = 0.45f, heavy_noise = 0.3f;
    // Renderers may leave their guides unfiltered, and most do the normals. So there must be noise too.
    float noise = relative_noise(snapshot), noise_at_one_sample = snapshot->has_albedo ? 0.05f : 0.15f;
    float noisy = ramp(noise, noise_at_one_sample / 2, noise_at_one_sample);
    noisy *= noisy ? 1 - ramp(blended_crease_share(snapshot), 0.15f, 0.6f) : 0;
    if (noisy == 0)
        return 0;
    // Fine textures hide hard edges, so heavy noise counts as evidence of its own.
    float hard = hard_edge_share(snapshot) * (1 + ramp(noise, heavy_noise / 2, heavy_noise));
    return noisy * ramp(hard, hard_at_four_samples, hard_at_one_sample);
}
