// The spatial filter: edge-stopping a-trous wavelets (Dammertz et al. 2010), steered by variance. Taps are
// 3x3, which scores as well here as the usual 5x5.
#include <math.h>

#include "base/numbers.h"
#include "energy.h"
#include "geometry.h"
#include "simd/math.h"

// A tap's weight is exp(-cost), and these are the costs of one unit of each difference.
#define DISTANCE_COST 0.25f   // squared, in taps
#define NORMAL_COST 7.0f      // squared; half as much again with each pass
#define ALBEDO_COST 0.5f      // squared, relative, where the tap is the darker
#define DEPTH_TOLERANCE 0.01f // relative, off the tangent plane

typedef struct {
    Geometry geometry;
    vfloat depth_cost;
    float normal_cost;
} Centre;

VECTOR_INLINE Centre centre_at(const Snapshot *snapshot, ptrdiff_t at, int spacing, float normal_cost) {
    Geometry geometry = geometry_at(snapshot, at);
    vfloat slope = vabs(geometry.slope_x) + vabs(geometry.slope_y);
    return (Centre){geometry, 1 / (geometry.nearness * DEPTH_TOLERANCE + slope * (float)spacing + TINY),
                    normal_cost};
}

// `x` is the tap's own column.
VECTOR_INLINE vfloat tap_weight(const Snapshot *snapshot, const Centre *centre, ptrdiff_t there, int x,
                                int dx, int dy, vfloat cost) {
    vint surface = word_load(&snapshot->surface, there);
    cost +=
        normal_distance(centre->geometry.normal, surface) * centre->normal_cost +
        off_plane(&centre->geometry, vload(snapshot->nearness.pixels + there), dx, dy) * centre->depth_cost;
    return vkeep(same_object(centre->geometry.surface, surface) & columns_inside(x, snapshot->width),
                 falloff(cost));
}

// In a nearly clean frame much of what passes for noise is detail, so faint noise is discounted: the more
// so where no other frame has had a say, and `share` is 1.
VECTOR_INLINE vfloat discount_faint(vfloat variance, vcolor light, vfloat share) {
    const float faint = 0.1f; // variance over the squared light
    return variance *
           vpow(vclamp(variance / (faint * rgb_square(light) + TINY), 1e-4f, 1), 0.25f + 0.35f * share);
}

static void pool_row(const Snapshot *snapshot, const Noise *noise, const Light *light, int y) {
    for (int x = 0; x < snapshot->width; x += LANES) {
        ptrdiff_t at = y * snapshot->surface.stride + x;
        Centre centre = centre_at(snapshot, at, 1, NORMAL_COST / 2);
        vfloat scatter = {0}, support = {0}, total = {0};
        vcolor mean = {0};
        UNROLLED_FOR (int tap = 0; tap < 9; tap++) {
            int dx = tap % 3 - 1, dy = tap / 3 - 1;
            if (!tap_exists(snapshot, x + dx, y + dy))
                continue;
            ptrdiff_t there = neighbour(snapshot, at, tap);
            vfloat weight = tap_weight(snapshot, &centre, there, x + dx, dx, dy,
                                       vsplat(DISTANCE_COST * (float)(dx * dx + dy * dy)));
            scatter += weight * vload(noise->scatter.pixels + there);
            support += weight * vload(noise->support.pixels + there);
            mean = rgb_add_scaled(mean, rgb_load(light->rgb, there), weight);
            total += weight;
        }
        // An outlier keeps its own variance, or it would take in none of its neighbours.
        vfloat variance = vmax(scatter / (support + TINY),
                               vload(noise->scatter.pixels + at) / vload(noise->support.pixels + at));
        vfloat share = vload(noise->share.pixels + at);
        vstore(light->variance.pixels + at,
               share * discount_faint(variance, rgb_scale(mean, 1 / (total + TINY)), share));
    }
    extend_row(&light->variance, 1, y);
}

void SIMD(light_pool_noise)(const Snapshot *snapshot, const Noise *noise, const Light *light) {
#pragma omp parallel for schedule(dynamic, 8) if (worth_threads(snapshot))
    for (int y = 0; y < snapshot->height; y++)
        pool_row(snapshot, noise, light, y);
}

typedef struct {
    const Snapshot *snapshot;
    const Plane *albedo, *usual;
    const Light *from, *to;
    int spacing;
    float normal_cost;
    float variances; // the squared difference in light that costs 1, over the variance
    float contrast;  // and at most this, over the squared light of the darker side
} Pass;

typedef struct {
    vcolor light, albedo;
    vfloat variance;
} Sample;

VECTOR_INLINE Sample sample_at(const Pass *pass, ptrdiff_t at) {
    return (Sample){rgb_load(pass->from->rgb, at), albedo_unpack(word_load(pass->albedo, at)),
                    vload(pass->from->variance.pixels + at)};
}

// Light is compared only in the components that both pixels reflect.
VECTOR_INLINE vfloat light_cost(const Pass *pass, const Sample *own, const Sample *other, float usual) {
    // Colour is not quite albedo times light, so a change of albedo counts as some change of light.
    const float albedo_doubt = 0.3f, other_share = 0.4f;
    vcolor shared = rgb_min(own->albedo, other->albedo);
    vfloat difference =
        rgb_square(rgb_multiply(rgb_subtract(other->light, own->light), shared)) +
        albedo_doubt * rgb_square(rgb_multiply(own->light, rgb_subtract(own->albedo, other->albedo)));
    // The edge of a highlight has a huge variance, which must not let it bleed.
    vfloat darker = usual + vmin(rgb_sum(own->light), rgb_sum(other->light));
    vfloat tolerance = vmin((own->variance + other_share * other->variance) * pass->variances,
                            darker * darker * pass->contrast);
    return difference / (rgb_square(shared) * tolerance + TINY);
}

VECTOR_INLINE void prefetch_taps(const Pass *pass, ptrdiff_t at) {
    const Plane *planes[] = {&pass->snapshot->nearness, &pass->snapshot->surface, pass->albedo,
                             &pass->from->rgb[0],       &pass->from->rgb[1],      &pass->from->rgb[2],
                             &pass->from->variance};
    UNROLLED_FOR (int index = 0; index < COUNT_OF(planes); index++)
        __builtin_prefetch(planes[index]->pixels + at + 2 * PREFETCH_PIXELS);
}

static void smooth_row(const Pass *pass, int y) {
    const Snapshot *snapshot = pass->snapshot;
    ptrdiff_t stride = snapshot->surface.stride;
    for (int x = 0; x < snapshot->width; x += LANES) {
        ptrdiff_t at = y * stride + x;
        if (y + pass->spacing < snapshot->height)
            prefetch_taps(pass, at + pass->spacing * (stride + 1));
        Centre centre = centre_at(snapshot, at, pass->spacing, pass->normal_cost);
        Sample own = sample_at(pass, at);
        float usual = plane_row(pass->usual, y / TILE)[x / TILE];
        vcolor change = {0}, total = own.albedo;
        vfloat variance = own.variance * rgb_square(own.albedo),
               albedo_cost = ALBEDO_COST / rgb_square(own.albedo);
        UNROLLED_FOR (int tap = 0; tap < 9; tap++) {
            int dx = (tap % 3 - 1) * pass->spacing, dy = (tap / 3 - 1) * pass->spacing;
            if (tap == 4 || !tap_exists(snapshot, x + dx, y + dy))
                continue;
            ptrdiff_t there = at + dy * stride + dx;
            Sample other = sample_at(pass, there);
            vfloat cost =
                DISTANCE_COST * (tap % 2 ? 1.0f : 2.0f) + light_cost(pass, &own, &other, usual) +
                rgb_square(rgb_subtract(own.albedo, rgb_min(own.albedo, other.albedo))) * albedo_cost;
            vcolor weight =
                rgb_scale(other.albedo, tap_weight(snapshot, &centre, there, x + dx, dx, dy, cost));
            change = rgb_add(change, rgb_multiply(weight, rgb_subtract(other.light, own.light)));
            total = rgb_add(total, weight);
            variance += other.variance * rgb_square(weight);
        }
        rgb_store(pass->to->rgb, at, rgb_add(own.light, rgb_divide(change, total)));
        vstore(pass->to->variance.pixels + at, variance / rgb_square(total));
    }
    extend_row(pass->to->rgb, 3, y);
    extend_row(&pass->to->variance, 1, y);
}

void SIMD(light_smooth)(const Snapshot *snapshot, const Plane *albedo, const Plane *usual, int level,
                        float strength, const Light *from, const Light *to) {
    const float variances = 18, contrast = 4;
    int spacing = 1 << level, rows = divide_up(snapshot->height, spacing);
    Pass pass = {snapshot,
                 albedo,
                 usual,
                 from,
                 to,
                 spacing,
                 NORMAL_COST * powf(1.5f, (float)level),
                 variances * strength,
                 contrast / (float)spacing};
    // Rows that lie one spacing apart share most of their taps, so they are filtered one after another.
#pragma omp parallel for schedule(dynamic, 8) if (worth_threads(snapshot))
    for (int index = 0; index < rows * spacing; index++) {
        int y = index % rows * spacing + index / rows;
        if (y < snapshot->height)
            smooth_row(&pass, y);
    }
}
