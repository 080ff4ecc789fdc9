// Motion puts each frame's samples at different places within a pixel, so the window as a whole covers the
// pixel filter. Only the samples' guides are used, which have no noise and no lag: they say how much of
// the pixel its own surface covers and with what albedo, and the light comes from the current frame.
#include "antialias.h"

#include "base/numbers.h"
#include "track.h"

#define FILTER_VARIANCE 0.17f // in square pixels: a tent's, and that of Cycles' Blackman-Harris window
#define NORMAL_TOLERANCE 0.2f // squared distance, about 26 degrees
#define DEPTH_TOLERANCE 0.15f // relative
#define DECAY 0.87f           // of trust with each frame, since errors of motion add up
#define DOUBTED 0.15f         // the weight of a frame that shows nothing like the pixel
#define BRIGHTNESS_COST 10.0f // of a squared difference in summed albedo
#define CORNER_WEIGHT 0.3f    // of a diagonal neighbour
#define MOST_GAIN 2.0f        // on a neighbour's colour, for samples of brighter albedo

// Weighted sums over samples.
typedef struct {
    vcolor albedo;
    vfloat weight;
} Cover;

typedef struct {
    Cover own, other; // on the pixel's surface, and off it
    vfloat spread[2]; // squared distance from the pixel's centre, along x and y
} Coverage;

// What a pixel is compared by.
typedef struct {
    Geometry geometry;
    vfloat depth_tolerance;
    vcolor albedo;
    vint at_edge; // whether any of the 3x3 pixels around is on another surface
} Pixel;

VECTOR_INLINE vint on_surface(const Pixel *pixel, vint surface, vfloat nearness) {
    return same_object(pixel->geometry.surface, surface) &
           (normal_distance(pixel->geometry.normal, surface) < NORMAL_TOLERANCE) &
           (vabs(nearness - pixel->geometry.nearness) <= pixel->depth_tolerance);
}

VECTOR_INLINE void cover_add(Cover *cover, vcolor albedo, vfloat weight) {
    cover->albedo = rgb_add_scaled(cover->albedo, albedo, weight);
    cover->weight += weight;
}

// An edge moves with the nearer of its two sides.
VECTOR_INLINE void follow_foremost(Track *track, Direction direction, ptrdiff_t at) {
    const Snapshot *snapshot = track->frame;
    vfloat beyond = clearly_nearer_than(track);
    for (int tap = 0; tap < 9; tap++) {
        ptrdiff_t there = neighbour(snapshot, at, tap);
        vfloat nearness = vload(snapshot->nearness.pixels + there);
        vint nearer = nearness > beyond;
        beyond = vmax(beyond, nearness);
        track->nearness = vselect(nearer, nearness, track->nearness);
        track->surface = vselect_int(nearer, word_load(&snapshot->surface, there), track->surface);
        track->motion = vselect_int(nearer, word_load(&snapshot->motion[direction], there), track->motion);
    }
}

// Adds the 2x2 samples around the track. A tent has the variance of the usual pixel filters.
VECTOR_INLINE void add_frame(Coverage *coverage, const Pixel *pixel, const Track *track, float trust,
                             bool edges) {
    const Snapshot *frame = track->frame;
    vfloat left = vfloor(track->x), top = vfloor(track->y), right = track->x - left, down = track->y - top;
    Fetch fetch = fetch_plan(vto_int(vclamp(left, -1, (float)frame->width - 1)),
                             vto_int(vclamp(top, -1, (float)frame->height - 1)), frame->surface.stride);
    Cover all = {0}, own = {0};
    vfloat brightness = rgb_sum(pixel->albedo), closest = vsplat(1e9f);
    UNROLLED_FOR (int tap = 0; tap < 4; tap++) {
        ptrdiff_t shift = tap / 2 * frame->surface.stride + tap % 2;
        vcolor albedo = albedo_unpack(fetch_word(&fetch, &frame->albedo, shift));
        vfloat weight = (tap % 2 ? right : 1 - right) * (tap / 2 ? down : 1 - down);
        cover_add(&all, albedo, weight);
        closest = vmin(closest, vabs(rgb_sum(albedo) - brightness));
        if (edges)
            cover_add(&own, albedo,
                      vkeep(~pixel->at_edge | on_surface(pixel, fetch_word(&fetch, &frame->surface, shift),
                                                         fetch_float(&fetch, &frame->nearness, shift)),
                            weight));
    }
    // A frame that shows nothing like the pixel has likely been reached by the wrong path, as in a mirror.
    vfloat weight = trust * vmax(falloff(closest * closest * BRIGHTNESS_COST), vsplat(DOUBTED));
    if (!edges)
        own = all;
    weight = vkeep(track->visible | (pixel->at_edge & track->inside & ~track->hidden), weight);
    weight *= vselect(own.weight > 0, vsplat(1), vsplat(DOUBTED));
    coverage->own.albedo = rgb_add_scaled(coverage->own.albedo, own.albedo, weight);
    coverage->own.weight += own.weight * weight;
    if (edges) {
        coverage->other.albedo =
            rgb_add_scaled(coverage->other.albedo, rgb_subtract(all.albedo, own.albedo), weight);
        coverage->other.weight += (all.weight - own.weight) * weight;
    }
    coverage->spread[0] += weight * right * (1 - right);
    coverage->spread[1] += weight * down * (1 - down);
}

VECTOR_INLINE void add_window(Coverage *coverage, const Pixel *pixel, const Window *window, int x, int y,
                              bool edges) {
    const Snapshot *current = window->current;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        if (!window->counts[direction])
            continue;
        Track track = track_start(current, direction, x, y);
        if (edges)
            follow_foremost(&track, direction, y * current->surface.stride + x);
        float trust = current->aliasing;
        for (int step = 0; step < window->counts[direction]; step++) {
            track_step(&track, window->others[direction][step], direction);
            trust *= DECAY;
            add_frame(coverage, pixel, &track, trust, edges);
        }
    }
}

// The denoised 3x3 pixels around, as sums from which colour is predicted.
typedef struct {
    vcolor low, high;            // of the albedo
    vcolor covariance, variance; // of colour with albedo, on the pixel's surface and about the pixel
    vcolor other_color;
    vfloat other_alpha;
    Cover other;
} Around;

VECTOR_INLINE Around look_around(const Snapshot *snapshot, const Plane from[4], Pixel *pixel, ptrdiff_t at) {
    vcolor color = rgb_load(from, at);
    Around around = {pixel->albedo, pixel->albedo};
    for (int tap = 0; tap < 9; tap++) {
        if (tap == 4)
            continue;
        ptrdiff_t there = neighbour(snapshot, at, tap);
        vcolor albedo = albedo_unpack(word_load(&snapshot->albedo, there)),
               other_color = rgb_load(from, there);
        vint same =
            on_surface(pixel, word_load(&snapshot->surface, there), vload(snapshot->nearness.pixels + there));
        vfloat weight = vsplat(tap % 2 ? 1 : CORNER_WEIGHT), own = vkeep(same, weight);
        around.low = rgb_min(around.low, albedo);
        around.high = rgb_max(around.high, albedo);
        vcolor step = rgb_subtract(albedo, pixel->albedo), weighted = rgb_scale(step, own);
        around.covariance =
            rgb_add(around.covariance, rgb_multiply(weighted, rgb_subtract(other_color, color)));
        around.variance = rgb_add(around.variance, rgb_multiply(weighted, step));
        around.other_color = rgb_add_scaled(around.other_color, other_color, weight - own);
        cover_add(&around.other, albedo, weight - own);
        if (from[3].pixels)
            around.other_alpha += (weight - own) * vload(from[3].pixels + there);
    }
    pixel->at_edge = around.other.weight > 0;
    return around;
}

// Albedo that the current frame does not show nearby is not believed.
VECTOR_INLINE vcolor mean_albedo(const Cover *cover, const Around *around) {
    return rgb_min(rgb_max(rgb_scale(cover->albedo, 1 / (cover->weight + TINY)), around->low), around->high);
}

VECTOR_INLINE vcolor resolve(const Coverage *coverage, const Pixel *pixel, const Around *around, vcolor color,
                             vfloat share) {
    // A straight line through the pixel: its slope is fitted where the albedo varies, else it is the light.
    const float prior_weight = 0.02f;
    vcolor prior = rgb_scale(pixel->albedo, vsplat(prior_weight));
    vcolor slope = rgb_divide(rgb_add(around->covariance, rgb_multiply(prior, color)),
                              rgb_add(around->variance, rgb_multiply(prior, pixel->albedo)));
    vcolor own = rgb_max(
        rgb_add(color, rgb_multiply(slope, rgb_subtract(mean_albedo(&coverage->own, around), pixel->albedo))),
        (vcolor){0});
    vcolor gain = rgb_divide(mean_albedo(&coverage->other, around),
                             rgb_add(around->other.albedo, rgb_grey(vsplat(TINY))));
    vcolor other =
        rgb_multiply(around->other_color, rgb_min(gain, rgb_grey(MOST_GAIN / (around->other.weight + TINY))));
    return rgb_add_scaled(own, rgb_subtract(other, own), share);
}

// A separable three-tap blur's change to one channel; `sides` are its outer weights along x and y.
VECTOR_INLINE vfloat blur_change(const Plane *plane, ptrdiff_t at, const vfloat sides[2]) {
    vfloat rows[3];
    for (int row = 0; row < 3; row++) {
        const float *pixel = plane->pixels + at + (row - 1) * plane->stride;
        rows[row] = vload(pixel) + sides[0] * (vload(pixel - 1) + vload(pixel + 1) - 2 * vload(pixel));
    }
    return rows[1] + sides[1] * (rows[0] + rows[2] - 2 * rows[1]) - vload(plane->pixels + at);
}

static void antialias_row(const Window *window, const Plane from[4], const Plane to[4], int y) {
    const Snapshot *current = window->current;
    for (int x = 0; x < current->width; x += LANES) {
        ptrdiff_t at = y * current->surface.stride + x;
        Pixel pixel = {geometry_at(current, at), .albedo = albedo_unpack(word_load(&current->albedo, at))};
        pixel.depth_tolerance = pixel.geometry.nearness * DEPTH_TOLERANCE +
                                2 * (vabs(pixel.geometry.slope_x) + vabs(pixel.geometry.slope_y));
        Around around = look_around(current, from, &pixel, at);
        Coverage coverage = {{pixel.albedo, vsplat(1)}};
        if (vany(pixel.at_edge))
            add_window(&coverage, &pixel, window, x, y, true);
        else if (vany(rgb_sum(rgb_subtract(around.high, around.low)) > 0))
            add_window(&coverage, &pixel, window, x, y, false);

        // Where the frames' samples coincide, as under a still camera, the neighbours fill the filter out.
        vfloat per_weight = 1 / (coverage.own.weight + coverage.other.weight), sides[2];
        vint untouched = sky_at(current, at) & ~pixel.at_edge;
        for (int axis = 0; axis < 2; axis++) {
            vfloat lacking = FILTER_VARIANCE * current->aliasing - coverage.spread[axis] * per_weight;
            sides[axis] = vkeep(~untouched, 0.5f * vmax(lacking, vsplat(0)));
        }
        vfloat share = coverage.other.weight * per_weight;
        vcolor color = rgb_load(from, at);
        vcolor change = {blur_change(&from[0], at, sides), blur_change(&from[1], at, sides),
                         blur_change(&from[2], at, sides)};
        vcolor resolved =
            rgb_max(rgb_add(resolve(&coverage, &pixel, &around, color, share), change), (vcolor){0});
        rgb_store(to, at, rgb_select(untouched, color, resolved));
        if (to[3].pixels) {
            vfloat alpha =
                vmix(vload(from[3].pixels + at), around.other_alpha / (around.other.weight + TINY), share);
            vstore(to[3].pixels + at, vclamp(alpha + blur_change(&from[3], at, sides), 0, 1));
        }
    }
}

void SIMD(antialias)(const Window *window, const Plane from[4], const Plane to[4]) {
#pragma omp parallel for schedule(dynamic, 8) if (worth_threads(window->current))
    for (int y = 0; y < window->current->height; y++)
        antialias_row(window, from, to, y);
}
