// Looks outward along eight directions for the first pixel that is clearly of a farther surface, and blends
// what it finds. A direction counts for more when the picture keeps its colour along it, beyond the pixel
// found and on the opposite side, so lines and edges continue under the occluder instead of smearing.
#include "fill.h"

enum { DIRECTIONS = 8, CLEAN_MARGIN = 4 }; // a clean pixel lies up to this far past the silhouette

// A direction's variance is a squared difference of colour, over the typical brightness squared.
#define LEAST_VARIANCE 0.005f   // noise
#define ONE_SIDED_VARIANCE 0.2f // with nothing on the opposite side to compare
#define BRIDGE_VARIANCE 3.0f    // for the difference from the opposite side, which is the better evidence...
#define ONWARD_VARIANCE 0.3f    // ...and from a pixel farther on
#define VAGUE_VARIANCE 0.05f    // at which the guess is blurred by half of MOST_VAGUENESS
#define MOST_VAGUENESS 0.3f     // times the distance that a colour was carried
#define ONE_SIDED_SPAN 4.0f     // extrapolating is like bridging a gap this many times as long
#define GLARE 6.0f              // times the typical brightness is a highlight, which is unlikely to go on
#define OTHER_SURFACE 0.25f     // the weight kept by seeds of another surface than the likeliest

typedef struct {
    vint found;
    vfloat distance, radius;
    vfloat color[4], values[4];
    vfloat change; // the squared difference from a colour farther along
} Seed;

VECTOR_INLINE vfloat squared_difference(const vfloat a[4], const vfloat b[4]) {
    vfloat sum = {0};
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        sum += (a[channel] - b[channel]) * (a[channel] - b[channel]);
    return sum;
}

VECTOR_INLINE void find_seed(const Surfaces *surfaces, int x, int y, const int step[2], vfloat beyond,
                             bool has_payload, Seed *seed) {
    const DefocusScene *scene = surfaces->scene;
    float length = step[0] && step[1] ? 1.4142136f : 1;
    Seed sum = {.distance = vsplat(1)};
    float least_beyond = vleast(beyond);
    for (int count = 1;; count += 1 + count / 4) {
        // A floor that merely slopes away never gains radius this fast.
        float distance = (float)count * length,
              rise = max_float(distance - CLEAN_MARGIN, 0) * (1 / FILL_REACH);
        if (least_beyond + rise >= scene->greatest_radius)
            break;
        int column = clamp_int(x + count * step[0], 0, surfaces->width - 1),
            row = clamp_int(y + count * step[1], 0, surfaces->height - 1);
        const float *peaks = plane_row(&surfaces->peaks, row / PATCH) + column / PATCH;
        if (least_beyond + rise >= max_float(peaks[0], peaks[1]))
            continue;
        ptrdiff_t at = clamped_offset(surfaces, x + count * step[0], row);
        vint hit = vload(surfaces->eroded.pixels + at) > beyond + rise;
        if (!vany(hit))
            continue;
        vfloat color[4], farther[4];
        int onward = 2 * count + 6;
        load_planes(scene->color, at, color);
        load_planes(scene->color, clamped_offset(surfaces, x + onward * step[0], y + onward * step[1]),
                    farther);
        beyond = vselect(hit, vsplat(INFINITY), beyond);
        least_beyond = vleast(beyond);
        sum.found |= hit;
        sum.distance = vselect(hit, vsplat(distance), sum.distance);
        sum.radius = vselect(hit, vload(scene->radius.pixels + at), sum.radius);
        sum.change = vselect(hit, squared_difference(color, farther), sum.change);
        UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
            sum.color[channel] = vselect(hit, color[channel], sum.color[channel]);
            if (has_payload)
                sum.values[channel] =
                    vselect(hit, vload(surfaces->values[channel].pixels + at), sum.values[channel]);
        }
    }
    *seed = sum;
}

VECTOR_INLINE Backdrop blend_seeds(const Seed seeds[DIRECTIONS], float typical, bool has_payload) {
    float unit = 1 / max_float(typical, 1e-15f);
    vfloat weights[DIRECTIONS], variances[DIRECTIONS], best = {0}, likeliest = {0}, total = vsplat(1e-30f);
    for (int index = 0; index < DIRECTIONS; index++) {
        const Seed *seed = &seeds[index], *opposite = &seeds[index ^ 1];
        vfloat bridge =
            vselect(opposite->found,
                    squared_difference(seed->color, opposite->color) * (BRIDGE_VARIANCE * unit * unit),
                    vsplat(ONE_SIDED_VARIANCE));
        variances[index] =
            vmin(LEAST_VARIANCE + bridge + seed->change * (ONWARD_VARIANCE * unit * unit), vsplat(1e4f));
        vfloat excess = vclamp(brightness_of(seed->color) * (unit / GLARE), 1, 1e4f);
        // Across a gap, weights of 1 / distance interpolate linearly.
        vfloat span =
            vselect(opposite->found, seed->distance + opposite->distance, seed->distance * ONE_SIDED_SPAN);
        weights[index] = vkeep(seed->found, 1 / (seed->distance * span * variances[index] * excess * excess));
        likeliest = vselect(weights[index] > best, seed->radius, likeliest);
        best = vmax(best, weights[index]);
    }
    for (int index = 0; index < DIRECTIONS; index++) {
        weights[index] *=
            vselect(same_surface(seeds[index].radius, likeliest), vsplat(1), vsplat(OTHER_SURFACE));
        total += weights[index];
    }
    Backdrop sum = {best > 0};
    vfloat scale = 1 / total;
    for (int index = 0; index < DIRECTIONS; index++) {
        vfloat weight = weights[index] * scale;
        sum.radius += weight * seeds[index].radius;
        sum.vagueness += weight * seeds[index].distance * MOST_VAGUENESS * variances[index] /
                         (variances[index] + VAGUE_VARIANCE);
        UNROLLED_FOR (int channel = 0; channel < 4; channel++) {
            sum.color[channel] += weight * seeds[index].color[channel];
            sum.values[channel] += weight * (has_payload ? seeds[index].values : seeds[index].color)[channel];
        }
    }
    return sum;
}

VECTOR_INLINE void find(const Surfaces *surfaces, int x, int y, vfloat beyond, float typical,
                        bool has_payload, Backdrop *backdrop) {
    static const int steps[DIRECTIONS][2] = {{1, 0}, {-1, 0},  {0, 1},  {0, -1},
                                             {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};
    Seed seeds[DIRECTIONS];
    vfloat farthest = {0};
    vint found = {0}, sought = vis_finite(beyond);
    for (int index = 0; index < DIRECTIONS; index++) {
        find_seed(surfaces, x, y, steps[index], beyond, has_payload, &seeds[index]);
        found |= seeds[index].found;
        farthest = vmax(farthest, seeds[index].distance);
    }
    backdrop->found &= ~sought;
    if (!vany(found))
        return;
    Patch *patch = patch_at(surfaces, x / PATCH, y / PATCH);
    patch->fill_distance = max_float(patch->fill_distance, vgreatest(farthest));
    Backdrop fresh = blend_seeds(seeds, typical, has_payload);
    backdrop_replace(backdrop, fresh.found, &fresh);
}

void SIMD(find_backdrop)(const Surfaces *surfaces, int x, int y, const vfloat *beyond, float typical,
                         Backdrop *backdrop) {
    if (surfaces->scene->payload)
        find(surfaces, x, y, *beyond, typical, true, backdrop);
    else
        find(surfaces, x, y, *beyond, typical, false, backdrop);
}
