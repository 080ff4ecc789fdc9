// The paper's two recursive filters: of the light, and of the finished picture.
#include "fetch.h"
#include "paper.h"

// The previous position of a row of pixels, in the earlier frame's window.
typedef struct {
    vfloat x, y;
} Place;

VECTOR_INLINE Place previous_place(const FramePair *pair, int x, int y) {
    const GBuffer *current = pair->current, *earlier = pair->earlier;
    vint motion = word_load(pair->motion, y * current->surface.stride + x);
    vfloat there_x = vlanes() + (float)(x + current->x - earlier->x) + motion_x(motion);
    return (Place){vselect(motion == MOTION_UNKNOWN, vsplat(FAR_OUTSIDE), there_x),
                   (float)(y + current->y - earlier->y) + motion_y(motion)};
}

// The pixel at whole coordinates, or the nearest one in the frame.
VECTOR_INLINE Fetch fetch_clamped(const GBuffer *gbuffer, vfloat x, vfloat y) {
    return fetch_plan(vto_int(vclamp(x, 0, (float)gbuffer->width - 1)),
                      vto_int(vclamp(y, 0, (float)gbuffer->height - 1)), gbuffer->surface.stride);
}

VECTOR_INLINE vint within(const GBuffer *gbuffer, vfloat x, vfloat y) {
    return (x >= -0.5f) & (x < (float)gbuffer->width - 0.5f) & (y >= -0.5f) &
           (y < (float)gbuffer->height - 0.5f);
}

VECTOR_INLINE vint consistent(const FramePair *pair, const PaperSettings *settings, ptrdiff_t at,
                              const Geometry *centre, const Fetch *fetch) {
    const GBuffer *current = pair->current, *earlier = pair->earlier;
    vint surface = fetch_word(fetch, &earlier->surface, 0);
    vfloat tolerance =
        centre->nearness * settings->depth_tolerance + vabs(centre->slope_x) + vabs(centre->slope_y);
    vint same = same_object(centre->surface, surface) &
                (vabs(fetch_float(fetch, &earlier->nearness, 0) - centre->nearness) <= tolerance) &
                (normal_distance(centre->normal, surface) <= 2 - 2 * settings->normal_cosine);
    if (!current->position[0].pixels || !earlier->position[0].pixels)
        return same;
    vcolor before = {fetch_float(fetch, &earlier->position[0], 0),
                     fetch_float(fetch, &earlier->position[1], 0),
                     fetch_float(fetch, &earlier->position[2], 0)};
    return same &
           (vsqrt(rgb_square(rgb_subtract(before, rgb_load(current->position, at)))) * centre->nearness <=
            settings->position_tolerance);
}

typedef struct {
    vcolor light;
    vfloat moments[2], length, weight;
} Recalled;

// Bilinear over the consistent taps of 2x2. Where there are none, as on thin objects, a mean over 3x3.
static Recalled recall(const FramePair *pair, const PaperSettings *settings, const LayerHistory *before,
                       int x, int y) {
    const float least_weight = 0.01f;
    const GBuffer *earlier = pair->earlier;
    ptrdiff_t at = y * pair->current->surface.stride + x;
    Geometry centre = geometry_at(pair->current, at);
    Place place = previous_place(pair, x, y);
    Recalled sum = {0};
    for (int side = 2; side <= 3 && vany(sum.weight < least_weight); side++) {
        vint wanting = sum.weight < least_weight;
        vfloat left = vfloor(place.x - (side == 3 ? 0.5f : 0)),
               top = vfloor(place.y - (side == 3 ? 0.5f : 0));
        for (int row = 0; row < side; row++)
            for (int column = 0; column < side; column++) {
                vfloat tap_x = left + (float)column, tap_y = top + (float)row;
                Fetch fetch = fetch_clamped(earlier, tap_x, tap_y);
                vfloat weight =
                    side == 3 ? vsplat(1) : (1 - vabs(tap_x - place.x)) * (1 - vabs(tap_y - place.y));
                weight = vkeep(wanting & within(earlier, tap_x, tap_y) &
                                   consistent(pair, settings, at, &centre, &fetch),
                               weight);
                vcolor light = {fetch_float(&fetch, &before->light[0], 0),
                                fetch_float(&fetch, &before->light[1], 0),
                                fetch_float(&fetch, &before->light[2], 0)};
                sum.light = rgb_add_scaled(sum.light, light, weight);
                for (int order = 0; order < 2; order++)
                    sum.moments[order] += weight * fetch_float(&fetch, &before->moments[order], 0);
                sum.length += weight * fetch_float(&fetch, &before->length, 0);
                sum.weight += weight;
            }
    }
    vfloat scale = vkeep(sum.weight >= least_weight, 1 / sum.weight);
    return (Recalled){
        rgb_scale(sum.light, scale), {sum.moments[0] * scale, sum.moments[1] * scale}, sum.length * scale};
}

void SIMD(paper_accumulate)(const FramePair *pair, int layer, const PaperSettings *settings,
                            const LayerHistory *before, const LayerHistory *after) {
    const GBuffer *current = pair->current;
    const LightLayer *own = &current->layers[layer];
#pragma omp parallel for schedule(dynamic, 8) if (gbuffer_is_large(current))
    for (int y = 0; y < current->height; y++) {
        for (int x = 0; x < current->width; x += LANES) {
            ptrdiff_t at = y * own->color.stride + x;
            Recalled past = pair->earlier ? recall(pair, settings, before, x, y) : (Recalled){0};
            vcolor light = rgb_divide(color_unpack(word_load(&own->color, at)),
                                      albedo_unpack(word_load(&own->albedo, at)));
            vfloat length = vfloor(past.length + 1.5f), luminance = rgb_luminance(light);
            vfloat color_blend = vmax(1 / length, vsplat(settings->color_blend));
            vfloat moments_blend = vmax(1 / length, vsplat(settings->moments_blend));
            rgb_store(after->light, at,
                      rgb_add_scaled(past.light, rgb_subtract(light, past.light), color_blend));
            vstore(after->moments[0].pixels + at, vmix(past.moments[0], luminance, moments_blend));
            vstore(after->moments[1].pixels + at,
                   vmix(past.moments[1], luminance * luminance, moments_blend));
            vstore(after->length.pixels + at, length);
        }
        extend_row(after->light, 3, y);
        extend_row(after->moments, 2, y);
    }
}

// Catmull-Rom's weight for the tap `index` of four, at `t` past the second.
VECTOR_INLINE vfloat cubic_weight(int index, vfloat t) {
    t = index < 2 ? t : 1 - t;
    return index % 3 == 0 ? -0.5f * t * (1 - t) * (1 - t) : 1 + t * t * (1.5f * t - 2.5f);
}

// History is resampled with a cubic and clamped to the range of the 3x3 pixels around (Karis, "High
// Quality Temporal Supersampling", 2014).
void SIMD(paper_antialias)(const FramePair *pair, float blend, const Plane *before, const Plane *now,
                           const Plane *after) {
    const GBuffer *current = pair->current, *earlier = pair->earlier;
#pragma omp parallel for schedule(dynamic, 8) if (gbuffer_is_large(current))
    for (int y = 0; y < current->height; y++)
        for (int x = 0; x < current->width; x += LANES) {
            ptrdiff_t at = y * now->stride + x;
            Place place = previous_place(pair, x, y);
            vfloat left = vfloor(place.x), top = vfloor(place.y), past = {0};
            UNROLLED_FOR (int tap = 0; tap < 16; tap++) {
                int column = tap % 4, row = tap / 4;
                Fetch fetch = fetch_clamped(earlier, left + (float)(column - 1), top + (float)(row - 1));
                past += fetch_float(&fetch, before, 0) * cubic_weight(column, place.x - left) *
                        cubic_weight(row, place.y - top);
            }
            vfloat own = vload(now->pixels + at), low = own, high = own;
            for (int tap = 0; tap < 9; tap++) {
                vfloat value = vload(now->pixels + neighbour(current, at, tap));
                low = vmin(low, value);
                high = vmax(high, value);
            }
            vint usable = within(earlier, place.x, place.y) & ~sky_at(current, at);
            vstore(after->pixels + at,
                   vselect(usable, vmix(vmin(vmax(past, low), high), own, vsplat(blend)), own));
        }
}
