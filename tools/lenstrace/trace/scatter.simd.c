#include "scatter.h"

// Highlights are brighter than their share of the reflectance suggests.
#define LEAST_GLOSSY_CHANCE 0.15f

VECTOR_INLINE Real3 with_fresnel(Real3 head_on, vfloat cosine) {
    return real3_add_scaled(head_on, real3_subtract(lanes_all(vsplat(1)), head_on), fresnel_weight(cosine));
}

void SIMD(scatterers_prepare)(Scatterers *scatterers, const Hits *hits, Real3 view, Receivers *receivers) {
    Real3 color = hits->color;
    vfloat metalness = hits->metalness;
    vint glossy = (hits->type == MATERIAL_PLASTIC) | (hits->type == MATERIAL_METAL),
         glass = hits->type == MATERIAL_GLASS;
    *scatterers = (Scatterers){
        .gloss = brdf_gloss(BRDF_GGX, hits->roughness),
        .view = view,
        .diffuse_color = real3_scale(
            color, vselect(glossy, brdf_diffuse_color(BRDF_GGX, vsplat(1), metalness), vsplat(1))),
        .head_on = {brdf_head_on(color.x, metalness), brdf_head_on(color.y, metalness),
                    brdf_head_on(color.z, metalness)},
        .index_ratio = hits->index_ratio,
        .is_glossy = glossy,
        .is_glass = glass,
        .is_sharp = glass | ((metalness == 1) & (hits->roughness == 0))};
    vfloat specular = vkeep(glossy, lanes_mean(with_fresnel(scatterers->head_on, view.z)));
    vfloat diffuse = lanes_mean(scatterers->diffuse_color) * brdf_coat(BRDF_GGX, scatterers->gloss, view.z);
    scatterers->glossy_chance =
        vkeep(glossy, vmax(specular / (specular + diffuse), vsplat(LEAST_GLOSSY_CHANCE)));
    receivers_set_lobes(receivers, diffuse, specular, scatterers->gloss.alpha, view.z);
}

Real3 SIMD(scatterers_evaluate)(const Scatterers *scatterers, Real3 light, vfloat *density) {
    vfloat lambert = vmax(light.z, vsplat(0)) * (1 / PI);
    Real3 diffuse = scatterers->diffuse_color, matte = real3_scale(diffuse, lambert);
    vint glossy = scatterers->is_glossy & (light.z > 0);
    *density = lambert;
    if (!vany(glossy))
        return matte;
    Real3 view = scatterers->view, half = real3_normalize(real3_add_scaled(light, view, vsplat(1)));
    Lobes lobes = brdf_lobes(BRDF_GGX, scatterers->gloss, light.z, view.z, real3_dot(light, view));
    // The half vector's sine resolves a narrow lobe where cosines cannot, so that value and density agree.
    vfloat sin2_half = half.x * half.x + half.y * half.y, alpha = scatterers->gloss.alpha;
    lobes.specular = ggx_distribution(sin2_half, alpha) * ggx_visibility(light.z, view.z, alpha);
    *density =
        vselect(glossy, vmix(lambert, ggx_pdf(sin2_half, view.z, alpha), scatterers->glossy_chance), lambert);
    Real3 head_on = scatterers->head_on;
    Real3 value = {brdf_value(lobes, diffuse.x, head_on.x), brdf_value(lobes, diffuse.y, head_on.y),
                   brdf_value(lobes, diffuse.z, head_on.z)};
    return lanes_select(glossy, real3_scale(value, light.z), matte);
}

// Glass reflects or refracts, in the proportion of Fresnel's equations for unpolarised light.
static void sample_sharp(const Scatterers *scatterers, vfloat u, Bounces *bounces) {
    Real3 view = scatterers->view;
    vfloat ratio = scatterers->index_ratio, inverse = 1 / ratio;
    vfloat through = vsqrt(vmax(1 - (1 - view.z * view.z) * inverse * inverse, vsplat(0)));
    vfloat across = (view.z - ratio * through) / (view.z + ratio * through);
    vfloat along = (ratio * view.z - through) / (ratio * view.z + through);
    vint refracts = scatterers->is_glass & (u >= (across * across + along * along) / 2),
         sharp = scatterers->is_sharp;
    Real3 direction = lanes_select(refracts, (Real3){-view.x * inverse, -view.y * inverse, -through},
                                   (Real3){-view.x, -view.y, view.z});
    Real3 reflected =
        lanes_select(scatterers->is_glass, lanes_all(vsplat(1)), with_fresnel(scatterers->head_on, view.z));
    bounces->direction = lanes_select(sharp, direction, bounces->direction);
    bounces->weight =
        lanes_select(sharp, lanes_select(refracts, scatterers->diffuse_color, reflected), bounces->weight);
    bounces->density = vselect(sharp, vsplat(INFINITY), bounces->density);
}

Bounces SIMD(scatterers_sample)(const Scatterers *scatterers, vfloat u, vfloat v) {
    // What is left of `u` after it has picked the lobe is still stratified.
    vfloat chance = scatterers->glossy_chance, sine2 = vclamp((u - chance) / (1 - chance), 0, 1);
    Bounces bounces = {lanes_polar(vsqrt(sine2), vsqrt(1 - sine2), v)};
    if (vany(u < chance)) {
        Real3 view = scatterers->view, half = ggx_sample_half(view, scatterers->gloss.alpha, v, u / chance);
        Real3 reflected = real3_subtract(real3_scale(half, 2 * real3_dot(view, half)), view);
        bounces.direction = lanes_select(u < chance, reflected, bounces.direction);
    }
    Real3 value = SIMD(scatterers_evaluate)(scatterers, bounces.direction, &bounces.density);
    bounces.weight = real3_scale(value, vkeep(bounces.density > 0, 1 / bounces.density));
    if (vany(scatterers->is_sharp))
        sample_sharp(scatterers, u, &bounces);
    return bounces;
}
