#include "aces2_model.h"

// A span between the two colour conversions.
typedef struct {
    _Alignas(64) float achromatic[SPAN_PIXELS]; // after the tone scale
    float lightness[SPAN_PIXELS], colorfulness[SPAN_PIXELS];
    float cosine[SPAN_PIXELS], sine[SPAN_PIXELS], hue_step[SPAN_PIXELS];
    float axis[SPAN_PIXELS], slope[SPAN_PIXELS], cusp_axis[SPAN_PIXELS], boundary[SPAN_PIXELS];
    float facts[HUE_FACTS][SPAN_PIXELS];
    int count;
} Appearance;

// Leaves the scene's achromatic signal in the span's first row.
static void perceive(const Aces2 *aces, Span *span, Appearance *seen) {
    for (int x = 0; x < span->count; x += LANES)
        span_store(
            span, x,
            vcolor_transform(&aces->scene_to_cones, vcolor_clamp(span_load(span, x), 0, aces->scene_limit)));
    FOR_EACH_COLOR_VECTOR(at, span)
    vstore(at, cone_response(vload(at)));
    for (int x = 0; x < span->count; x += LANES) {
        vcolor opponents = vcolor_transform(&aces->responses_to_opponents, span_load(span, x));
        vfloat colorfulness = colorfulness_of(opponents), inverse = 1 / vmax(colorfulness, vsplat(1e-18f));
        vstore(span->rgba[0] + x, vmax(opponents.r, vsplat(1e-18f)));
        vstore(seen->colorfulness + x, colorfulness);
        vstore(seen->cosine + x, opponents.g * inverse);
        vstore(seen->sine + x, opponents.b * inverse);
        vstore(seen->hue_step + x, vclamp(hue_of(opponents), 0, 360) * (ACES2_HUE_STEPS / 360.f));
    }
}

static void look_up_hues(const Aces2 *aces, Appearance *seen) {
    vquad mixed[SPAN_PIXELS];
    for (int x = 0; x < seen->count; x++) {
        int step = (int)seen->hue_step[x];
        const vquad *pair = (const vquad *)aces->hues[step];
        mixed[x] = pair[0] + (pair[1] - pair[0]) * (seen->hue_step[x] - (float)step);
    }
    for (int x = 0; x < seen->count; x += LANES) {
        vfloat rows[HUE_FACTS];
        vquads_to_rows(mixed + x, rows);
        UNROLLED_FOR (int fact = 0; fact < HUE_FACTS; fact++)
            vstore(seen->facts[fact] + x, rows[fact]);
    }
}

// One power to a loop: a loop that holds the whole chain waits on its latency.
static void scale_tones(const Aces2 *aces, const float *scene, Appearance *seen) {
    float *values = seen->achromatic;
    for (int x = 0; x < seen->count; x += LANES)
        vstore(values + x, cone_from_response(vload(scene + x) * WHITE_RESPONSE));
    for (int x = 0; x < seen->count; x += LANES) {
        vfloat cone = vload(values + x), ratio = cone / (cone + aces->tone_half_light * LUMINANCE_ADAPTATION);
        vstore(values + x, aces->tone_scale * vpow(ratio, vsplat(TONE_CONTRAST)));
    }
    for (int x = 0; x < seen->count; x += LANES) {
        vfloat light = vload(values + x);
        vstore(values + x, achromatic_from_light(light * light / (light + TONE_FLARE)));
    }
    for (int x = 0; x < seen->count; x += LANES)
        vstore(seen->lightness + x, lightness_from_achromatic(vload(values + x)));
}

// Bends values below `limit` toward 0, by `strength`, with a knee of `softness`.
VECTOR_INLINE vfloat toe(vfloat value, vfloat limit, vfloat strength, vfloat softness) {
    softness = vmax(softness, vsplat(0.001f));
    strength = vsqrt(strength * strength + softness * softness);
    vfloat scaled = value * (limit + strength) / (limit + softness), excess = scaled - strength;
    return vselect(value > limit, value, 0.5f * (excess + vsqrt(excess * excess + 4 * softness * scaled)));
}

// A Fourier series in hue that follows the colourfulness of AP1's cusp.
VECTOR_INLINE vfloat usual_colorfulness(vfloat cosine, vfloat sine) {
    vfloat square = cosine * cosine;
    return 77.12896f + 11.34072f * cosine + 14.66441f * sine + 16.46899f * (2 * square - 1) -
           6.37224f * 2 * sine * cosine + 7.88380f * cosine * (4 * square - 3) +
           9.19364f * sine * (4 * square - 1);
}

// Colourfulness follows the tone scale, gains in the shadows and fades in the highlights.
static void compress_chroma(const Aces2 *aces, const float *scene, Appearance *seen) {
    float units[SPAN_PIXELS], limits[SPAN_PIXELS], per_peak = 1 / aces->peak_lightness;
    vfloat per_peak_achromatic = 1 / achromatic_from_light(vsplat(aces->peak));
    for (int x = 0; x < seen->count; x += LANES) {
        vfloat unit =
            usual_colorfulness(vload(seen->cosine + x), vload(seen->sine + x)) * aces->colorfulness_scale;
        vfloat scale = vload(seen->achromatic + x) / unit, height = vload(seen->lightness + x) * per_peak;
        vfloat limit = scale * per_peak_achromatic * vload(seen->facts[HUE_REACH] + x);
        vfloat value = vload(seen->colorfulness + x) * scale / vload(scene + x);
        value = limit - toe(limit - value, limit - 0.001f, vmax(1 - height, vsplat(0)) * aces->expansion,
                            vsqrt(height * height + aces->expansion_threshold));
        vstore(seen->colorfulness + x, value);
        vstore(units + x, unit);
        vstore(limits + x, limit);
    }
    for (int x = 0; x < seen->count; x += LANES) {
        vfloat height = vload(seen->lightness + x) * per_peak;
        vfloat value =
            toe(vload(seen->colorfulness + x), vload(limits + x), height * aces->compression, 1 - height);
        vstore(seen->colorfulness + x, vmax(value * vload(units + x), vsplat(0)));
    }
}

VECTOR_INLINE Shade cusp_at(const Appearance *seen, int x) {
    return (Shade){vload(seen->facts[HUE_CUSP_LIGHTNESS] + x), vload(seen->facts[HUE_CUSP_COLORFULNESS] + x)};
}

VECTOR_INLINE Line line_at(const Appearance *seen, int x) {
    return (Line){vload(seen->axis + x), vload(seen->slope + x)};
}

static void find_boundaries(const Aces2 *aces, Appearance *seen) {
    for (int x = 0; x < seen->count; x += LANES) {
        Shade shade = {vload(seen->lightness + x), vload(seen->colorfulness + x)}, cusp = cusp_at(seen, x);
        Projection projection = projection_for(aces, shade.lightness, cusp);
        Line line = line_through(aces, projection, shade);
        vstore(seen->axis + x, line.axis);
        vstore(seen->slope + x, line.slope);
        vstore(seen->cusp_axis + x, line_through(aces, projection, cusp).axis);
    }
    for (int x = 0; x < seen->count; x += LANES)
        vstore(seen->boundary + x,
               gamut_boundary(aces, line_at(seen, x), cusp_at(seen, x), vload(seen->cusp_axis + x),
                              vload(seen->facts[HUE_TOP_POWER] + x)));
}

// Slides each colour along its line, so that AP1's boundary lands on the display's.
static void compress_gamut(const Aces2 *aces, Appearance *seen) {
    const float peak = aces->peak_lightness, untouched = 0.75f; // of the way to the boundary, at least
    for (int x = 0; x < seen->count; x += LANES) {
        vfloat lightness = vload(seen->lightness + x), value = vload(seen->colorfulness + x);
        vfloat boundary = vload(seen->boundary + x);
        vint has_color = (lightness > 0) & (lightness <= peak) & (boundary > 0);
        if (vall(has_color & (value <= untouched * boundary)))
            continue;
        Line line = line_at(seen, x);
        vfloat widest = vload(seen->facts[HUE_REACH] + x);
        vfloat reach = peak * widest * vpow(line.axis * (1 / peak), vsplat(1 / LIGHTNESS_POWER)) /
                       (peak - line.slope * widest);
        vfloat threshold = vmax(boundary / reach, vsplat(untouched)) * boundary, excess = value - threshold;
        vfloat squeezed =
            threshold + excess / (1 + excess * (1 / (boundary - threshold) - 1 / (reach - threshold)));
        vint moves = has_color & (threshold < boundary) & (excess > 0);
        vstore(seen->lightness + x, vselect(moves, line.axis + line.slope * squeezed, lightness));
        vstore(seen->colorfulness + x, vselect(moves, squeezed, vkeep(has_color, value)));
        vstore(seen->achromatic + x, vselect(moves, achromatic_from_lightness(vload(seen->lightness + x)),
                                             vload(seen->achromatic + x)));
    }
}

static void reproduce(const Aces2 *aces, const Appearance *seen, Span *span) {
    for (int x = 0; x < span->count; x += LANES) {
        vfloat colorfulness = vload(seen->colorfulness + x);
        vcolor opponents = {vload(seen->achromatic + x), colorfulness * vload(seen->cosine + x),
                            colorfulness * vload(seen->sine + x)};
        span_store(span, x, vcolor_transform(&aces->opponents_to_responses, opponents));
    }
    FOR_EACH_COLOR_VECTOR(at, span)
    vstore(at, cone_from_response(vload(at)));
    for (int x = 0; x < span->count; x += LANES)
        span_store(span, x, vcolor_transform(&aces->cones_to_display, span_load(span, x)));
}

void SIMD(aces2_apply)(const Aces2 *aces, Span *span) {
    Appearance seen;
    seen.count = span->count;
    perceive(aces, span, &seen);
    look_up_hues(aces, &seen);
    scale_tones(aces, span->rgba[0], &seen);
    compress_chroma(aces, span->rgba[0], &seen);
    find_boundaries(aces, &seen);
    compress_gamut(aces, &seen);
    reproduce(aces, &seen, span);
}
