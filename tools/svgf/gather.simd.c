// The temporal filter. Every sample is read straight from its own frame, so nothing is resampled twice.
//
// Light is the sum of the colours over the sum of the albedos. Unlike a mean of quotients, that gives dark
// texels, which say little about the light, little say.
#include "base/numbers.h"
#include "light.h"
#include "track.h"

typedef struct {
    vcolor color, albedo, color_albedo, albedo_square;
    vfloat color_square, weight, weight_square;
} Sums;

VECTOR_INLINE void sums_add(Sums *sums, vcolor color, vcolor albedo, vfloat weight) {
    vcolor weighted = rgb_scale(albedo, weight);
    sums->color = rgb_add_scaled(sums->color, color, weight);
    sums->albedo = rgb_add(sums->albedo, weighted);
    sums->color_albedo = rgb_add(sums->color_albedo, rgb_multiply(weighted, color));
    sums->albedo_square = rgb_add(sums->albedo_square, rgb_multiply(weighted, albedo));
    sums->color_square += weight * rgb_square(color);
    sums->weight += weight;
    sums->weight_square += weight * weight;
}

// Bilinear between the cells' centres.
VECTOR_INLINE vfloat cell_weight(const Plane *cells, int x, int y) {
    int above = (y + CELL / 2) / CELL - 1;
    const float *upper = plane_row(cells, above) + x / CELL - 1;
    vfloat down = vsplat(((float)(y - above * CELL) + 0.5f) / CELL - 0.5f);
    vfloat row = vmix(vload(upper), vload(upper + cells->stride), down);
    vfloat place = (vlanes() + 0.5f) / CELL + 0.5f;
    vint left = vto_int(place);
    return vmix(vpermute(row, left), vpermute(row, left + 1), place - vfrom_int(left));
}

// The variance of this frame's light, times the squared albedo, from a 3x3 filter that is blind to ramps
// and straight edges (Immerkaer, "Fast Noise Variance Estimation", 1996).
VECTOR_INLINE vfloat spatial_scatter(const Snapshot *snapshot, const LightLayer *layer, ptrdiff_t at,
                                     vcolor color, vcolor albedo) {
    const float normal_tolerance = 0.5f, depth_tolerance = 0.05f;
    Geometry centre = geometry_at(snapshot, at);
    vcolor response = {0};
    vfloat total = {0}, squares = {0};
    UNROLLED_FOR (int tap = 0; tap < 9; tap++) {
        int dx = tap % 3 - 1, dy = tap / 3 - 1;
        if (!dx && !dy)
            continue;
        ptrdiff_t there = at + dy * snapshot->surface.stride + dx;
        vint surface = word_load(&snapshot->surface, there);
        vint same = same_object(centre.surface, surface) &
                    (normal_distance(centre.normal, surface) < normal_tolerance) &
                    (off_plane(&centre, vload(snapshot->nearness.pixels + there), dx, dy) <=
                     depth_tolerance * centre.nearness);
        vcolor other_albedo = albedo_unpack(word_load(&layer->albedo, there));
        vcolor difference = rgb_subtract(rgb_multiply(color_unpack(word_load(&layer->color, there)), albedo),
                                         rgb_multiply(color, other_albedo));
        vfloat weight = vkeep(same, vsplat(dx && dy ? 1 : -2));
        response = rgb_add_scaled(response, rgb_divide(difference, rgb_max(albedo, other_albedo)), weight);
        weight *= rgb_sum(rgb_min(albedo, other_albedo)) / rgb_sum(albedo);
        total += weight;
        squares += weight * weight;
    }
    return rgb_square(response) / vmax(squares + total * total, vsplat(1));
}

// Returns how many of the frames are news if the noise repeats: those that the point has crossed the
// screen to reach.
VECTOR_INLINE vfloat add_others(Sums *sums, const Window *window, int layer, const Agreement *agreement,
                                Direction direction, int x, int y) {
    const float decay = 0.92f;      // a frame
    const float fresh_distance = 5; // pixels, about the reach of the spatial filter
    // A sample beside the point blurs a frame that is already antialiased, which only grain makes up for.
    float offset_cost = (1 - window->current->aliasing) * clamp_float(0.3f / window->current->grain, 3, 60),
          age = 1;
    Track track = track_start(window->current, direction, x, y);
    vfloat distinct = {0};
    for (int step = 0; step < window->counts[direction]; step++) {
        const Snapshot *other = window->others[direction][step];
        vfloat travel = vabs(motion_x(track.motion)) + vabs(motion_y(track.motion));
        track_step(&track, other, direction);
        age *= decay;
        vfloat weight = cell_weight(&agreement->weights[direction][step], x, y) * age *
                        falloff(offset_cost * (track.off_x * track.off_x + track.off_y * track.off_y));
        weight = vkeep(track.visible, weight);
        sums_add(sums, color_unpack(fetch_word(&track.nearest, &other->layers[layer].color, 0)),
                 albedo_unpack(fetch_word(&track.nearest, &other->layers[layer].albedo, 0)), weight);
        distinct += weight * vmin(travel * (1 / fresh_distance), vsplat(1));
    }
    return distinct;
}

// One pixel of a Noise.
typedef struct {
    vfloat scatter, support, share;
} Spread;

VECTOR_INLINE Spread temporal_spread(const Sums *sums, vcolor light) {
    vcolor explained = rgb_subtract(rgb_add(sums->color_albedo, sums->color_albedo),
                                    rgb_multiply(light, sums->albedo_square));
    vfloat share = sums->weight_square / (sums->weight * sums->weight);
    return (Spread){vmax(sums->color_square - rgb_sum(rgb_multiply(light, explained)), vsplat(0)),
                    rgb_sum(sums->albedo_square) * (1 - share), share};
}

// What stays the same from frame to frame is detail, however much it looks like noise.
VECTOR_INLINE vfloat without_steady_detail(vfloat spatial, Spread temporal, vcolor albedo) {
    const float most_ratio = 30, two_frames = 0.6f;
    vfloat ceiling = most_ratio * temporal.scatter / (temporal.support + TINY) * rgb_square(albedo);
    return vselect(temporal.share < two_frames, vmin(spatial, ceiling), spatial);
}

// So is what stands far out from the grain of a nearly clean frame.
VECTOR_INLINE vfloat without_sharp_detail(vfloat spatial, vcolor color, float grain) {
    const float most_ratio = 6, nearly_clean = 0.15f;
    if (grain >= nearly_clean)
        return spatial;
    return vmin(spatial,
                rgb_square(color) * (most_ratio * grain * most_ratio * grain / (1 - grain / nearly_clean)));
}

static void gather_row(const Window *window, int layer, const Agreement *agreement, const Light *light,
                       const Plane *mean_albedo, const Noise *noise, int y) {
    const Snapshot *current = window->current;
    const LightLayer *own = &current->layers[layer];
    for (int x = 0; x < current->width; x += LANES) {
        ptrdiff_t at = y * own->color.stride + x;
        vcolor color = color_unpack(word_load(&own->color, at));
        vcolor albedo = albedo_unpack(word_load(&own->albedo, at));
        Sums sums = {0};
        sums_add(&sums, color, albedo, vsplat(1));
        vfloat distinct = vsplat(1);
        for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
            if (window->counts[direction])
                distinct += add_others(&sums, window, layer, agreement, direction, x, y);
        vcolor mean = rgb_divide(sums.color, sums.albedo);
        rgb_store(light->rgb, at, mean);
        word_store(
            mean_albedo, at,
            albedo_pack(rgb_add_scaled(rgb_grey(vsplat(-ALBEDO_FLOOR)), sums.albedo, 1 / sums.weight)));

        // The estimate within this frame counts as one more sample.
        Spread spread = temporal_spread(&sums, mean);
        vfloat spatial =
            without_sharp_detail(spatial_scatter(current, own, at, color, albedo), color, current->grain);
        if (current->repeats_noise)
            spread = (Spread){.share = vmax(spread.share, 1 / distinct)};
        else
            spatial = without_steady_detail(spatial, spread, albedo);
        vstore(noise->scatter.pixels + at, spread.scatter + spatial);
        vstore(noise->support.pixels + at, spread.support + rgb_square(albedo));
        vstore(noise->share.pixels + at, spread.share);
    }
    extend_row(light->rgb, 3, y);
    extend_row(mean_albedo, 1, y);
    extend_row(&noise->scatter, 1, y);
    extend_row(&noise->support, 1, y);
}

void SIMD(light_gather)(const Window *window, int layer, const Agreement *agreement, const Light *light,
                        const Plane *albedo, const Noise *noise) {
#pragma omp parallel for schedule(dynamic, 8) if (worth_threads(window->current))
    for (int y = 0; y < window->current->height; y++)
        gather_row(window, layer, agreement, light, albedo, noise, y);
}
