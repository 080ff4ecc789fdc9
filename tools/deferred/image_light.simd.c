#include "image_light.h"

#include "shading/environment_vector.h"
#include "span_vector.h"

Texel SIMD(glossy_albedo)(Brdf brdf, float roughness, float cos_view) {
    enum { SAMPLES = 256 };
    const float golden_ratio = 0.61803399f, smoothest = 0.1f; // below that the albedo no longer changes
    Gloss gloss = brdf_gloss(brdf, vsplat(max_float(roughness, smoothest)));
    Real3 view = real3(vector3(sqrtf(1 - cos_view * cos_view), 0, cos_view));
    vfloat tinted = {0}, white = {0};
    for (int sample = 0; sample < SAMPLES; sample += LANES) {
        vfloat index = vlanes() + ((float)sample + 0.5f);
        Real3 half = ggx_sample_half(view, gloss.alpha, index * golden_ratio, index / SAMPLES);
        vfloat view_half = real3_dot(view, half), cos_light = 2 * view_half * half.z - view.z;
        Lobes lobes = brdf_lobes(brdf, gloss, cos_light, view.z, 2 * view_half * view_half - 1);
        vfloat density = ggx_pdf(half.x * half.x + half.y * half.y, view.z, gloss.alpha);
        vfloat weight = vkeep(cos_light > 0, lobes.specular * cos_light / density);
        tinted += weight * (1 - lobes.fresnel);
        white += weight * lobes.fresnel;
    }
    return (Texel){vsum(tinted), vsum(white)} / max_float(SAMPLES, vsum(tinted + white));
}

// The share of each lane's gloss that comes from one level.
VECTOR_INLINE vfloat level_weight(vfloat roughness, int level) {
    return vmax(1 - vabs(roughness * GLOSS_STEPS - (float)level), vsplat(0));
}

unsigned SIMD(gloss_levels)(const float *roughness, int count) {
    vint used[GLOSS_STEPS + 1] = {0};
    for (int x = 0; x < count; x += LANES) {
        vfloat values = vkeep(vlanes_int() < count - x, vclamp(vload(roughness + x), 0, 1));
        UNROLLED_FOR (int level = 0; level <= GLOSS_STEPS; level++)
            used[level] |= level_weight(values, level) > 0;
    }
    unsigned levels = 0;
    for (int level = 0; level <= GLOSS_STEPS; level++)
        levels |= (unsigned)vany(used[level]) << level;
    return levels;
}

VECTOR_INLINE void look_up_albedo(const ImageLight *light, vfloat roughness, vfloat cos_view,
                                  vfloat albedo[4]) {
    Lookups at;
    lookups_at(&at, (MapPosition){vsqrt(cos_view) * ALBEDO_STEPS, roughness * ALBEDO_STEPS});
    Texel texels[LANES];
    for (int lane = 0; lane < LANES; lane++)
        texels[lane] = texel_bilinear(light->albedo + at.y[lane] * ALBEDO_STRIDE + at.x[lane], ALBEDO_STRIDE,
                                      at.right[lane], at.down[lane]);
    texels_to_channels(texels, albedo);
}

// A rough lobe's middle lies between the mirror direction and the normal (Lagarde and de Rousiers, "Moving
// Frostbite to Physically Based Rendering", 2014).
VECTOR_INLINE Real3 lobe_direction(const Span *span, int lane, vfloat roughness) {
    Real3 normal = load3(span->normal, lane);
    Real3 mirror =
        real3_subtract(real3_scale(normal, 2 * vload(span->cos_view + lane)), load3(span->view, lane));
    vfloat alpha = roughness * roughness, toward_mirror = (1 - alpha) * (vsqrt(1 - alpha) + alpha);
    return real3_normalize(real3_add_scaled(normal, real3_subtract(mirror, normal), toward_mirror));
}

VECTOR_INLINE void add_gloss(const ImageLight *light, const Span *span, int lane, vint surface,
                             vfloat color[3]) {
    vfloat roughness = vload(span->roughness + lane), albedo[4], reflection[3] = {0};
    Real3 direction = real3_to_local(&light->axes, lobe_direction(span, lane, roughness));
    for (int level = 0; level <= GLOSS_STEPS; level++) {
        vfloat weight = vkeep(surface, level_weight(roughness, level)), blurred[4];
        if (!vany(weight > 0) || !light->levels[level].texels)
            continue;
        environment_lookups(&light->levels[level], direction, blurred);
        UNROLLED_FOR (int channel = 0; channel < 3; channel++)
            reflection[channel] += weight * blurred[channel];
    }
    look_up_albedo(light, roughness, vload(span->cos_view + lane), albedo);
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        color[channel] +=
            reflection[channel] * (vload(span->head_on[channel] + lane) * albedo[0] + albedo[1]);
}

static void shade_vector(const ImageLight *light, Span *span, int lane) {
    vint surface = lanes_in_slice(span, lane, ANY_DEPTH);
    if (!vany(surface))
        return;
    vfloat color[3];
    harmonics_diffuse(&light->harmonics, real3_to_local(&light->axes, load3(span->normal, lane)), color);
    Gloss gloss = load_gloss(span, lane);
    vfloat coat =
        brdf_coat(light->brdf, gloss, vload(span->cos_view + lane)) * brdf_mean_coat(light->brdf, gloss);
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        color[channel] *= coat * vload(span->diffuse[channel] + lane);
    if (light->brdf != BRDF_LAMBERT)
        add_gloss(light, span, lane, surface, color);
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        vstore(span->color[channel] + lane,
               vload(span->color[channel] + lane) + color[channel] * light->intensity);
}

void SIMD(image_light_shade)(const ImageLight *light, Spans spans) {
    for (int row = 0; row < spans.rows; row++)
        for (int x = 0; x < spans.columns * SPAN; x += LANES)
            shade_vector(light, spans_at(spans, x / SPAN, row), x % SPAN);
}
