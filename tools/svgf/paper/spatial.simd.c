// The paper's variance estimate and its edge-stopping a-trous filter.
#include "geometry.h"
#include "paper.h"
#include "simd/math.h"

VECTOR_INLINE vcolor unit_normal(vint surface) {
    vcolor normal = rgb_subtract(normal_fields(surface), rgb_grey(vsplat(NORMAL_ZERO)));
    return rgb_scale(normal, 1 / vsqrt(rgb_square(normal) + TINY));
}

// The product of the depth and normal weights and exp(-cost). `x` is the tap's own column. The paper's depth
// test is a ratio of a difference to a slope, so it reads the same in nearness.
VECTOR_INLINE vfloat edge_weight(const GBuffer *gbuffer, const PaperSettings *settings,
                                 const Geometry *centre, vcolor normal, ptrdiff_t there, int x, int dx,
                                 int dy, vfloat cost) {
    const float epsilon = 1e-3f, log2_e = 1.44269504f;
    vfloat expected = vabs(centre->slope_x * (float)dx + centre->slope_y * (float)dy);
    cost += vabs(vload(gbuffer->nearness.pixels + there) - centre->nearness) /
            (settings->sigma_depth * expected + epsilon * centre->nearness + TINY);
    vfloat cosine = rgb_sum(rgb_multiply(normal, unit_normal(word_load(&gbuffer->surface, there))));
    return vkeep((cosine > 0) & columns_inside(x, gbuffer->width),
                 vexp2(settings->sigma_normal * vlog2(cosine) - cost * log2_e));
}

static vfloat spatial_variance(const GBuffer *gbuffer, const PaperSettings *settings, const Plane *moments,
                               int x, int y) {
    ptrdiff_t stride = moments->stride, at = y * stride + x;
    Geometry centre = geometry_at(gbuffer, at);
    vcolor normal = unit_normal(centre.surface);
    vfloat first = vload(moments[0].pixels + at), second = vload(moments[1].pixels + at), total = vsplat(1);
    for (int dy = -settings->variance_radius; dy <= settings->variance_radius; dy++)
        for (int dx = -settings->variance_radius; dx <= settings->variance_radius; dx++) {
            if ((!dx && !dy) || !tap_exists(gbuffer, x + dx, y + dy))
                continue;
            ptrdiff_t there = at + dy * stride + dx;
            vfloat weight = edge_weight(gbuffer, settings, &centre, normal, there, x + dx, dx, dy, vsplat(0));
            first += weight * vload(moments[0].pixels + there);
            second += weight * vload(moments[1].pixels + there);
            total += weight;
        }
    return second / total - first * first / (total * total);
}

void SIMD(paper_variance)(const GBuffer *gbuffer, const PaperSettings *settings, const LayerHistory *history,
                          const Plane *variance) {
#pragma omp parallel for schedule(dynamic, 8) if (gbuffer_is_large(gbuffer))
    for (int y = 0; y < gbuffer->height; y++) {
        for (int x = 0; x < gbuffer->width; x += LANES) {
            ptrdiff_t at = y * variance->stride + x;
            vfloat mean = vload(history->moments[0].pixels + at),
                   value = vload(history->moments[1].pixels + at) - mean * mean;
            // Repeated noise does not vary over time, so it is measured as in a young history.
            vint young = vload(history->length.pixels + at) < (float)settings->young_history;
            young |= -(int)gbuffer->repeats_noise;
            if (vany(young))
                value = vselect(young, spatial_variance(gbuffer, settings, history->moments, x, y), value);
            vstore(variance->pixels + at, vmax(value, vsplat(0)));
        }
        extend_row(variance, 1, y);
    }
}

static void smooth_row(const GBuffer *gbuffer, const PaperSettings *settings, int level, const Light *from,
                       const Light *to, int y) {
    static const float spline[5] = {1.0f / 16, 1.0f / 4, 3.0f / 8, 1.0f / 4, 1.0f / 16},
                       gaussian[3] = {0.25f, 0.5f, 0.25f};
    ptrdiff_t stride = gbuffer->surface.stride;
    for (int x = 0; x < gbuffer->width; x += LANES) {
        ptrdiff_t at = y * stride + x;
        Geometry centre = geometry_at(gbuffer, at);
        vcolor normal = unit_normal(centre.surface), own = rgb_load(from->rgb, at), change = {0};
        vfloat blurred = {0};
        for (int tap = 0; tap < 9; tap++)
            blurred += gaussian[tap % 3] * gaussian[tap / 3] *
                       vload(from->variance.pixels + neighbour(gbuffer, at, tap));
        vfloat luminance_cost = 1 / (settings->sigma_luminance * vsqrt(blurred) + 1e-15f);
        vfloat total = vsplat(spline[2] * spline[2]),
               variance = total * total * vload(from->variance.pixels + at);
        for (int tap = 0; tap < 25; tap++) {
            int dx = (tap % 5 - 2) * (1 << level), dy = (tap / 5 - 2) * (1 << level);
            if (tap == 12 || !tap_exists(gbuffer, x + dx, y + dy))
                continue;
            ptrdiff_t there = at + dy * stride + dx;
            vcolor difference = rgb_subtract(rgb_load(from->rgb, there), own);
            vfloat weight = spline[tap % 5] * spline[tap / 5] *
                            edge_weight(gbuffer, settings, &centre, normal, there, x + dx, dx, dy,
                                        vabs(rgb_luminance(difference)) * luminance_cost);
            change = rgb_add_scaled(change, difference, weight);
            variance += weight * weight * vload(from->variance.pixels + there);
            total += weight;
        }
        rgb_store(to->rgb, at, rgb_add_scaled(own, change, 1 / total));
        vstore(to->variance.pixels + at, variance / (total * total));
    }
    extend_row(to->rgb, 3, y);
    extend_row(&to->variance, 1, y);
}

void SIMD(paper_smooth)(const GBuffer *gbuffer, const PaperSettings *settings, int level, const Light *from,
                        const Light *to) {
#pragma omp parallel for schedule(dynamic, 8) if (gbuffer_is_large(gbuffer))
    for (int y = 0; y < gbuffer->height; y++)
        smooth_row(gbuffer, settings, level, from, to, y);
}
