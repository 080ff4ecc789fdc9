// Looks outward along eight directions for the first pixel that is clearly of a farther surface, and blends
// what it finds. A direction counts for more when the picture keeps its colour along it, beyond the pixel
// found and on the opposite side, so lines and edges continue under the occluder instead of smearing.
//
// A backdrop that will be blurred has no lines to continue. The four axes serve it better than all eight.
#include "fill.h"

enum { AXES = 4 };         // of the directions, which come first
enum { CLEAN_MARGIN = 4 }; // a clean pixel lies up to this far past the silhouette
// Between these radii, the diagonals and the colours farther on cease to count.
#define SHARP_RADIUS 3.0f
#define BLURRED_RADIUS 6.0f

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
    vfloat color[4];
    vfloat change; // the squared difference from a colour farther along
} Seed;

// A vector of pixels, some of whose lanes are the seeds of one direction.
typedef struct {
    ptrdiff_t at;
    int steps;
} Hit;

typedef struct {
    int count, starts[DIRECTIONS + 1];
    Hit items[DIRECTIONS * LANES];
    vint lanes[DIRECTIONS * LANES];
} Hits;

static const int steps[DIRECTIONS][2] = {{1, 0}, {-1, 0},  {0, 1},  {0, -1},
                                         {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};

VECTOR_INLINE float step_length(int direction) {
    return direction < AXES ? 1 : 1.4142136f;
}

VECTOR_INLINE vfloat squared_difference(const vfloat a[4], const vfloat b[4]) {
    vfloat sum = {0};
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        sum += (a[channel] - b[channel]) * (a[channel] - b[channel]);
    return sum;
}

// A floor that merely slopes away never gains radius this fast.
VECTOR_INLINE float least_rise(float distance) {
    return max_float(distance - CLEAN_MARGIN, 0) * (1 / FILL_REACH);
}

VECTOR_INLINE float peak_at(const Surfaces *surfaces, int column, int row) {
    return plane_row(
        &surfaces->peaks,
        clamp_int(row, 0, surfaces->patches_down - 1))[clamp_int(column, 0, surfaces->patches_across - 1)];
}

// Goes by whole patches.
VECTOR_INLINE void look_out(const Surfaces *surfaces, int column, int row, int direction, Outlook *outlook) {
    int across = steps[direction][0], down = steps[direction][1];
    float bar = peak_at(surfaces, column, row), peak = bar;
    for (int count = 1; count <= max_int(surfaces->patches_across, surfaces->patches_down); count++) {
        float rise = least_rise((float)((count - 1) * PATCH) * step_length(direction));
        if (patch_at(surfaces, column, row)->least_radius + rise >= surfaces->scene->greatest_radius)
            break;
        int x = column + count * across, y = row + count * down;
        float own = peak_at(surfaces, x, y);
        if (direction >= AXES)
            own = max_float(own, max_float(peak_at(surfaces, x - across, y), peak_at(surfaces, x, y - down)));
        bar = max_float(bar, own - rise);
        peak = max_float(peak, own);
    }
    outlook->bars[direction] = bar;
    outlook->peaks[direction] = peak;
    outlook->known |= 1U << direction;
}

// Returns the least radius around each lane's seed; infinite where it has none.
VECTOR_INLINE vfloat march(const Surfaces *surfaces, int x, int y, int direction, vfloat beyond,
                           Outlook *outlook, Hits *hits) {
    vfloat radius = vsplat(INFINITY);
    if (!(outlook->known >> direction & 1))
        look_out(surfaces, x / PATCH, y / PATCH, direction, outlook);
    beyond = vselect(beyond < outlook->bars[direction], beyond, vsplat(INFINITY));
    for (int count = 1;; count += 1 + count / 4) {
        vfloat bar = beyond + least_rise((float)count * step_length(direction));
        if (!vany(bar < outlook->peaks[direction]))
            break;
        ptrdiff_t at =
            clamped_offset(surfaces, x + count * steps[direction][0], y + count * steps[direction][1]);
        vfloat eroded = vload(surfaces->eroded.pixels + at);
        vint hit = eroded > bar;
        if (!vany(hit))
            continue;
        beyond = vselect(hit, vsplat(INFINITY), beyond);
        radius = vselect(hit, eroded, radius);
        hits->items[hits->count] = (Hit){at, count};
        hits->lanes[hits->count++] = hit;
    }
    hits->starts[direction + 1] = hits->count;
    return radius;
}

VECTOR_INLINE Seed read_seed(const Surfaces *surfaces, int x, int y, const Hits *hits, int direction,
                             vfloat sharpness) {
    const DefocusScene *scene = surfaces->scene;
    Seed seed = {.distance = vsplat(1)};
    for (int index = hits->starts[direction]; index < hits->starts[direction + 1]; index++) {
        const Hit *hit = &hits->items[index];
        vint lanes = hits->lanes[index];
        vfloat color[4], farther[4];
        load_color(scene, hit->at, color);
        seed.found |= lanes;
        seed.distance = vselect(lanes, vsplat((float)hit->steps * step_length(direction)), seed.distance);
        seed.radius = vselect(lanes, vload(scene->radius.pixels + hit->at), seed.radius);
        UNROLLED_FOR (int channel = 0; channel < 4; channel++)
            seed.color[channel] = vselect(lanes, color[channel], seed.color[channel]);
        if (!vany(lanes & (sharpness > 0)))
            continue;
        int onward = 2 * hit->steps + 6;
        load_color(
            scene,
            clamped_offset(surfaces, x + onward * steps[direction][0], y + onward * steps[direction][1]),
            farther);
        seed.change = vselect(lanes, squared_difference(color, farther) * sharpness, seed.change);
    }
    return seed;
}

VECTOR_INLINE Backdrop blend_seeds(const Seed seeds[DIRECTIONS], int count, vfloat sharpness, float typical,
                                   vfloat weights[DIRECTIONS]) {
    float unit = 1 / max_float(typical, 1e-15f);
    vfloat variances[DIRECTIONS], best = {0}, likeliest = {0}, total = vsplat(1e-30f);
    for (int index = 0; index < count; index++) {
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
        weights[index] *= index < AXES ? vsplat(1) : sharpness;
        likeliest = vselect(weights[index] > best, seed->radius, likeliest);
        best = vmax(best, weights[index]);
    }
    for (int index = 0; index < count; index++) {
        weights[index] *=
            vselect(same_surface(seeds[index].radius, likeliest), vsplat(1), vsplat(OTHER_SURFACE));
        total += weights[index];
    }
    Backdrop sum = {best > 0};
    vfloat scale = 1 / total;
    for (int index = 0; index < count; index++) {
        vfloat weight = weights[index] *= scale;
        sum.radius += weight * seeds[index].radius;
        sum.vagueness += weight * seeds[index].distance * MOST_VAGUENESS * variances[index] /
                         (variances[index] + VAGUE_VARIANCE);
        UNROLLED_FOR (int channel = 0; channel < 4; channel++)
            sum.color[channel] += weight * seeds[index].color[channel];
    }
    return sum;
}

static void blend_values(const Surfaces *surfaces, const Hits *hits, const vfloat weights[DIRECTIONS],
                         const vint *lanes, vfloat *values) {
    enum { TOGETHER = 6 };
    vfloat parts[DIRECTIONS * LANES];
    for (int direction = 0, index = 0; index < hits->count; direction++)
        for (; index < hits->starts[direction + 1]; index++)
            parts[index] = vkeep(hits->lanes[index], weights[direction]);
    for (int first = surfaces->own_count; first < surfaces->value_count; first += TOGETHER) {
        const float *planes[TOGETHER];
        vfloat sums[TOGETHER] = {0};
        UNROLLED_FOR (int plane = 0; plane < TOGETHER; plane++)
            planes[plane] = surfaces->values[min_int(first + plane, surfaces->value_count - 1)].pixels;
        for (int index = 0; index < hits->count; index++)
            UNROLLED_FOR (int plane = 0; plane < TOGETHER; plane++)
                sums[plane] += parts[index] * vload(planes[plane] + hits->items[index].at);
        UNROLLED_FOR (int plane = 0; plane < TOGETHER; plane++)
            if (first + plane < surfaces->value_count)
                values[first + plane] = vselect(*lanes, sums[plane], values[first + plane]);
    }
}

bool SIMD(find_backdrop)(const Surfaces *surfaces, int x, int y, const vfloat *beyond, Outlook *outlook,
                         Backdrop *backdrop) {
    Hits hits;
    hits.count = hits.starts[0] = 0;
    vfloat sharpest = vsplat(INFINITY);
    UNROLLED_FOR (int direction = 0; direction < AXES; direction++)
        sharpest = vmin(sharpest, vabs(march(surfaces, x, y, direction, *beyond, outlook, &hits)));
    vfloat blur = vmax(*beyond, vkeep(vis_finite(sharpest), sharpest)),
           sharpness = vclamp((BLURRED_RADIUS - blur) * (1 / (BLURRED_RADIUS - SHARP_RADIUS)), 0, 1);
    vint sharp = sharpness > 0;
    int count = vany(sharp) ? DIRECTIONS : AXES;
    if (count > AXES)
        UNROLLED_FOR (int direction = AXES; direction < DIRECTIONS; direction++)
            march(surfaces, x, y, direction, vselect(sharp, *beyond, vsplat(INFINITY)), outlook, &hits);
    backdrop->found &= ~vis_finite(*beyond);
    if (!hits.count)
        return false;
    Seed seeds[DIRECTIONS];
    vfloat farthest = {0}, weights[DIRECTIONS];
    for (int direction = 0; direction < count; direction++) {
        seeds[direction] = read_seed(surfaces, x, y, &hits, direction, sharpness);
        farthest = vmax(farthest, seeds[direction].distance);
    }
    Patch *patch = patch_at(surfaces, x / PATCH, y / PATCH);
    patch->fill_distance = max_float(patch->fill_distance, vgreatest(farthest));
    Backdrop fresh = blend_seeds(seeds, count, sharpness, patch->typical, weights);
    backdrop_replace(backdrop, fresh.found, &fresh);
    if (surfaces->value_count > surfaces->own_count)
        blend_values(surfaces, &hits, weights, &fresh.found, backdrop->values);
    return true;
}
