#include "optics/filtered_depth.h"

#include <math.h>

#include "base/memory.h"
#include "kernels/convert.h"
#include "optics/depth.h"

enum {
    REACH = 4, // pixels from the faintest trace of a surface to its true depth
    SIDE = 2 * REACH + 1,
    THIN_REACH = 2,
    FAR_REACH = 2 * REACH
};

#define INVISIBLE 0.002f
#define OPAQUE 0.99f
#define LEAST_DIVISOR 0.05f  // under this, alpha's rounding and negative lobes outweigh it
#define MOST_OVERSHOOT 0.15f // of a step, under the sharpest common filters

typedef struct {
    Plane depth;    // positive, and divided by alpha where that undoes the filter
    Plane surfaces; // the same where a pixel lies on a surface, and else 0
    Plane alpha;    // may be empty
    bool divided, has_opaque_sky;
} Planes;

// What lies within REACH of a pixel.
typedef struct {
    const float *depth, *surfaces, *alpha; // at the pixel
    ptrdiff_t stride;
    float nearest, farthest; // surfaces; nearest > farthest if there are none
    float peak;              // the greatest depth of any pixel
    bool has_sky, sky_is_clear;
} Patch;

#define FOR_EACH_NEIGHBOR(patch, reach)                                                                      \
    for (ptrdiff_t down = -(reach); down <= (reach); down++)                                                 \
        for (ptrdiff_t across = -(reach), at = down * (patch)->stride + across; across <= (reach);           \
             across++, at++)

static Patch patch_at(const Planes *planes, int x, int y) {
    Patch patch = {plane_row(&planes->depth, y) + x,
                   plane_row(&planes->surfaces, y) + x,
                   planes->alpha.pixels ? plane_row(&planes->alpha, y) + x : NULL,
                   planes->depth.stride,
                   INFINITY,
                   -INFINITY};
    FOR_EACH_NEIGHBOR (&patch, REACH) {
        float surface = patch.surfaces[at];
        bool is_surface = surface != 0 && surface < DEPTH_SKY;
        patch.nearest = is_surface ? min_float(surface, patch.nearest) : patch.nearest;
        patch.farthest = is_surface ? max_float(surface, patch.farthest) : patch.farthest;
        patch.peak = max_float(fabsf(patch.depth[at]), patch.peak);
    }
    // A Gaussian's tail comes close to 0 well before it gets there.
    float faint = patch.peak < DEPTH_SKY ? 1e-3f * patch.peak : 0;
    FOR_EACH_NEIGHBOR (&patch, REACH) {
        bool is_sky = patch.surfaces[at] == 0 && fabsf(patch.depth[at]) <= faint;
        patch.has_sky |= is_sky;
        patch.sky_is_clear |= is_sky && patch.alpha && patch.alpha[at] < 0.5f;
    }
    return patch;
}

static void keep_closer(float candidate, float cost, float *found, float *least_cost) {
    if (cost < *least_cost) {
        *least_cost = cost;
        *found = candidate;
    }
}

// The sky only ever makes depth smaller, so the surface is the next one that is not nearer. 0 if there is
// none.
static float surface_beside_sky(const Patch *patch, int reach) {
    float found = 0, least_distance = INFINITY;
    FOR_EACH_NEIGHBOR (patch, reach) {
        float surface = patch->surfaces[at];
        if (surface != 0 && surface < DEPTH_SKY && fabsf(surface) * (1 + 2 * MOST_OVERSHOOT) > *patch->depth)
            keep_closer(surface, (float)(across * across + down * down), &found, &least_distance);
    }
    return found;
}

// Whatever their filters, depth and alpha sum to the same coverage across a wire.
static float wire_over_clear_sky(const Patch *patch, bool divided) {
    float depth = 0, alpha = 0;
    FOR_EACH_NEIGHBOR (patch, REACH) {
        if (!(fabsf(patch->depth[at]) < DEPTH_SKY) || (divided && patch->depth[at] == 0))
            continue;
        depth += patch->depth[at] * (divided ? patch->alpha[at] : 1);
        alpha += patch->alpha[at];
    }
    return depth > 0 && alpha > 0 ? depth / alpha : 0;
}

// Only a wire that fills some pixels holds its true depth in them, and it shows by its width and its flat
// top. Any other holds depth times an unknown coverage, and is best left as the sky that it mostly is.
static float wire_over_opaque_sky(const Patch *patch) {
    const float least_width = 2.5f, least_flatness = 0.83f, certain_width = 4.5f;
    float peak = 0, inner_peak = 0, sum = 0, squares = 0;
    FOR_EACH_NEIGHBOR (patch, REACH) {
        float depth = patch->depth[at];
        ptrdiff_t distance_squared = across * across + down * down;
        if (!(depth > 0 && depth < DEPTH_SKY) || distance_squared > REACH * (REACH + 1))
            continue;
        peak = max_float(depth, peak);
        inner_peak =
            distance_squared <= THIN_REACH * (THIN_REACH + 1) ? max_float(depth, inner_peak) : inner_peak;
        sum += depth;
        squares += depth * depth;
    }
    float width = sum / (peak * SIDE), flatness = squares / (peak * sum);
    bool is_filled = width > certain_width || (width > least_width && flatness > least_flatness);
    return is_filled && inner_peak > 0.9f * peak ? peak : 0;
}

// The surface that covers most of the pixel. A wire, or a slit, is too thin to count as a surface, and shows
// as a depth beyond all those around it.
static float surface_among_others(const Patch *patch, const Planes *planes) {
    float own = *patch->depth, found = own, least_cost = INFINITY, valley = INFINITY, ridge = -INFINITY;
    FOR_EACH_NEIGHBOR (patch, REACH) {
        float surface = patch->surfaces[at], distance_squared = (float)(across * across + down * down);
        if (surface != 0 && surface < DEPTH_SKY)
            keep_closer(surface, fabsf(surface - own) + 0.01f * fabsf(surface) * distance_squared, &found,
                        &least_cost);
    }
    FOR_EACH_NEIGHBOR (patch, THIN_REACH) {
        float depth = patch->depth[at];
        // A gap of sky that is finer than a pixel would pass for a wire.
        bool may_hold_sky =
            planes->has_opaque_sky || (patch->alpha && !planes->divided && patch->alpha[at] < OPAQUE);
        valley = depth != 0 && !may_hold_sky ? min_float(depth, valley) : valley;
        ridge = depth < DEPTH_SKY ? max_float(depth, ridge) : ridge;
    }
    float overshoot = MOST_OVERSHOOT * (patch->farthest - patch->nearest);
    // Beside a sky of 1e10, the least of weights outweighs any surface.
    if (patch->peak > 1000 * patch->farthest)
        return found;
    if (valley < 0.9f * patch->nearest - overshoot) {
        // Ringing beside a wire tells of negative lobes, which leave its depth uncertain by this much.
        bool rings = valley < 0 || ridge > 1.01f * patch->farthest;
        float wire = rings ? max_float(valley, MOST_OVERSHOOT / 2 * patch->nearest) : valley;
        keep_closer(wire, fabsf(wire - own), &found, &least_cost);
    }
    if (ridge > (1 + MOST_OVERSHOOT) * patch->farthest + overshoot)
        keep_closer(ridge, fabsf(ridge - own), &found, &least_cost);
    return found;
}

// In fur or foliage no pixel lies on a surface, and all that can be mended is what a negative lobe did.
static float depth_in_thicket(const Patch *patch) {
    float sum = 0, count = 0;
    FOR_EACH_NEIGHBOR (patch, THIN_REACH) {
        bool counts = fabsf(patch->depth[at]) < DEPTH_SKY;
        sum += counts ? patch->depth[at] : 0;
        count += (float)counts;
    }
    return *patch->depth < 0 && sum > 0 ? sum / count : *patch->depth;
}

static float mended_depth(const Planes *planes, int x, int y) {
    Patch patch = patch_at(planes, x, y);
    bool has_surface = patch.nearest <= patch.farthest;
    bool holds_sky = planes->divided ? *patch.depth == 0 || (patch.has_sky && !patch.sky_is_clear)
                                     : patch.has_sky || (patch.alpha && *patch.alpha < OPAQUE);
    if (!holds_sky)
        return has_surface ? surface_among_others(&patch, planes) : depth_in_thicket(&patch);
    float surface = has_surface ? surface_beside_sky(&patch, REACH) : 0;
    // Not a wire, then, but the far fringe of something, or the horizon behind it.
    if (surface == 0 && (has_surface || *patch.depth == 0))
        surface = surface_beside_sky(&patch, FAR_REACH);
    if (surface != 0)
        return surface;
    bool is_clear = patch.sky_is_clear || (patch.alpha && *patch.alpha < OPAQUE);
    return is_clear ? wire_over_clear_sky(&patch, planes->divided) : wire_over_opaque_sky(&patch);
}

static void read_row(const StoredDepth *stored, const Planes *planes, int y) {
    Box window = stored->window;
    float *depth = plane_row(&planes->depth, y), sign = stored->sign;
    channel_read_row(stored->depth, window.x, window.y + y, window.width, 0, depth);
#pragma omp simd
    for (int x = 0; x < window.width; x++)
        depth[x] *= sign;
    if (!stored->alpha)
        return;
    float *alpha = plane_row(&planes->alpha, y);
    channel_read_row(stored->alpha, window.x, window.y + y, window.width, 0, alpha);
    if (!planes->divided)
        return;
#pragma omp simd
    for (int x = 0; x < window.width; x++)
        depth[x] = alpha[x] >= LEAST_DIVISOR ? depth[x] / alpha[x] : 0;
}

static void mend_row(const StoredDepth *stored, const Planes *planes, int y, float *result) {
    const float *depth = plane_row(&planes->depth, y), *surfaces = plane_row(&planes->surfaces, y);
    const float *alpha = stored->alpha ? plane_row(&planes->alpha, y) : NULL;
    for (int x = 0; x < stored->window.width; x++) {
        // A wider filter gives alpha to pixels that depth's does not reach.
        bool is_mixed =
            surfaces[x] == 0 && (depth[x] != 0 ? fabsf(depth[x]) < DEPTH_SKY
                                               : alpha && fabsf(alpha[x]) > INVISIBLE && alpha[x] < OPAQUE);
        result[x] = stored->sign * (is_mixed ? mended_depth(planes, x, y) : depth[x]);
    }
}

Channel depth_unfiltered(const StoredDepth *stored) {
    int width = stored->window.width, height = stored->window.height;
    Planes planes = {plane_new(width, height, FAR_REACH), plane_new(width, height, FAR_REACH),
                     stored->alpha ? plane_new(width, height, FAR_REACH) : (Plane){0},
                     stored->filter == DEPTH_FILTERED_LIKE_ALPHA, stored->has_opaque_sky};
    Channel result = {stored->depth->name, PIXEL_FLOAT, .window = stored->window};
    channel_allocate(&result);
    bool is_large = (long)width * height > 1 << 16;
#pragma omp parallel for if (is_large)
    for (int y = 0; y < height; y++)
        read_row(stored, &planes, y);
    plane_fill_border(&planes.depth, NAN);
    if (stored->alpha)
        plane_fill_border(&planes.alpha, NAN);
#pragma omp parallel for if (is_large)
    for (int y = 0; y < height; y++)
        SIMD(keep_surfaces)(&planes.depth, y, &planes.surfaces);
    plane_fill_border(&planes.surfaces, 0);
#pragma omp parallel for schedule(dynamic, 8) if (is_large)
    for (int y = 0; y < height; y++)
        mend_row(stored, &planes, y, (float *)channel_row(&result, stored->window.y + y));
    plane_free(&planes.depth);
    plane_free(&planes.surfaces);
    plane_free(&planes.alpha);
    return result;
}
