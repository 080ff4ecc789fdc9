#include "shade.h"

#include "span_vector.h"

// Keeps a light on the horizon from dividing by zero.
#define LEAST_COSINE 1e-6f

typedef struct {
    Real3 position, normal, view;
    vfloat cos_view;
    Gloss gloss;
    vfloat diffuse[3], head_on[3];
} Surface;

VECTOR_INLINE Surface load_surface(const Span *span, int lane) {
    Surface surface = {load3(span->position, lane), load3(span->normal, lane), load3(span->view, lane),
                       vload(span->cos_view + lane), load_gloss(span, lane)};
    UNROLLED_FOR (int channel = 0; channel < 3; channel++) {
        surface.diffuse[channel] = vload(span->diffuse[channel] + lane);
        surface.head_on[channel] = vload(span->head_on[channel] + lane);
    }
    return surface;
}

// How a light of intensity 1 arrives.
typedef struct {
    vfloat irradiance, cos_light, cos_between;
} Incidence;

// The falloff is that of light_falloff.
VECTOR_INLINE Incidence incidence_of(const Surface *surface, const ShaderLight *light) {
    Real3 offset =
        real3_subtract(real3(light->position), real3_scale(surface->position, vsplat(light->nearby)));
    vfloat distance2 = vmax(real3_dot(offset, offset), vsplat(LIGHT_NEAREST_SQUARED));
    vfloat inverse = real_inverse_sqrt(distance2), reach = distance2 * light->inverse_range2;
    vfloat window = vmax(1 - reach * reach, vsplat(0));
    vfloat cone = vclamp(real3_dot(offset, real3(light->cone_axis)) * inverse + light->cone_offset, 0, 1);
    vfloat cos_light = real3_dot(offset, surface->normal) * inverse, fade = window * cone * inverse;
    return (Incidence){fade * fade * vmax(cos_light, vsplat(0)), vmax(cos_light, vsplat(LEAST_COSINE)),
                       real3_dot(offset, surface->view) * inverse};
}

// The lobes, times the irradiance.
VECTOR_INLINE Lobes reflected(Brdf brdf, const Surface *surface, Incidence light) {
    Lobes lobes = brdf_lobes(brdf, surface->gloss, light.cos_light, surface->cos_view, light.cos_between);
    return (Lobes){lobes.diffuse * light.irradiance, lobes.specular * light.irradiance, lobes.fresnel};
}

VECTOR_INLINE void add_color(Brdf brdf, const Surface *surface, Incidence incidence, const ShaderLight *light,
                             vfloat color[3]) {
    Lobes lobes = reflected(brdf, surface, incidence);
    UNROLLED_FOR (int channel = 0; channel < 3; channel++) {
        vfloat diffuse = surface->diffuse[channel];
        vfloat value = brdf == BRDF_LAMBERT ? diffuse * lobes.diffuse
                                            : brdf_value(lobes, diffuse, surface->head_on[channel]);
        color[channel] += value * light->intensity[channel];
    }
}

VECTOR_INLINE void add_each(Brdf brdf, const Shading *shading, const Surface *surface, vfloat color[3]) {
    for (int entry = 0; entry < shading->count; entry++) {
        const ShaderLight *light = &shading->lights[shading->chosen[entry]];
        add_color(brdf, surface, incidence_of(surface, light), light, color);
    }
}

// Drops the lights that reach no lane before any BRDF is worked out, without a branch that could be
// mispredicted. Two short loops also overlap their square roots better than one long one.
VECTOR_INLINE void add_sifted(Brdf brdf, const Shading *shading, const Surface *surface, vint mask,
                              vfloat color[3]) {
    enum { BATCH = 64 };
    for (int first = 0; first < shading->count; first += BATCH) {
        Incidence incidences[BATCH];
        const ShaderLight *lights[BATCH];
        int kept = 0, end = min_int(first + BATCH, shading->count);
        for (int entry = first; entry < end; entry++) {
            lights[kept] = &shading->lights[shading->chosen[entry]];
            incidences[kept] = incidence_of(surface, lights[kept]);
            kept += vany(mask & (incidences[kept].irradiance > 0));
        }
        for (int index = 0; index < kept; index++)
            add_color(brdf, surface, incidences[index], lights[index], color);
    }
}

VECTOR_INLINE void add_to(float *values, vint mask, vfloat amount) {
    vstore(values, vload(values) + vkeep(mask, amount));
}

VECTOR_INLINE void add_colors(Brdf brdf, const Shading *shading, Span *span, int lane, vint mask) {
    Surface surface = load_surface(span, lane);
    vfloat color[3] = {0};
    if (shading->sift)
        add_sifted(brdf, shading, &surface, mask, color);
    else
        add_each(brdf, shading, &surface, color);
    UNROLLED_FOR (int channel = 0; channel < 3; channel++)
        add_to(span->color[channel] + lane, mask, color[channel]);
    add_to(span->light_count + lane, mask, vsplat((float)shading->count));
}

VECTOR_INLINE void shade_with(Brdf brdf, const Shading *shading, Spans spans, Slice slice) {
    for (int row = 0; row < spans.rows; row++)
        for (int x = 0; x < spans.columns * SPAN; x += LANES) {
            Span *span = spans_at(spans, x / SPAN, row);
            vint mask = lanes_in_slice(span, x % SPAN, slice);
            if (vany(mask))
                add_colors(brdf, shading, span, x % SPAN, mask);
        }
}

// Gives each model a loop of its own.
void SIMD(shade)(const Shading *shading, Spans spans, Slice slice) {
    const Shading local = *shading;
    switch (local.brdf) {
    case BRDF_LAMBERT:
        shade_with(BRDF_LAMBERT, &local, spans, slice);
        break;
    case BRDF_PHONG:
        shade_with(BRDF_PHONG, &local, spans, slice);
        break;
    case BRDF_BLINN:
        shade_with(BRDF_BLINN, &local, spans, slice);
        break;
    case BRDF_COOK_TORRANCE:
        shade_with(BRDF_COOK_TORRANCE, &local, spans, slice);
        break;
    case BRDF_WARD:
        shade_with(BRDF_WARD, &local, spans, slice);
        break;
    default:
        shade_with(BRDF_GGX, &local, spans, slice);
        break;
    }
}

VECTOR_INLINE void add_light(const Shading *shading, Span *span, int lane, LightBuffers *buffers) {
    vint mask = lanes_in_slice(span, lane, ANY_DEPTH);
    Surface surface = load_surface(span, lane);
    for (int entry = 0; entry < shading->count; entry++) {
        const ShaderLight *light = &shading->lights[shading->chosen[entry]];
        Lobes lobes = reflected(shading->brdf, &surface, incidence_of(&surface, light));
        vfloat grazing = lobes.specular * lobes.fresnel;
        UNROLLED_FOR (int channel = 0; channel < 3; channel++) {
            float intensity = light->intensity[channel];
            add_to(buffers->diffuse[channel] + lane, mask, lobes.diffuse * intensity);
            add_to(buffers->specular[channel] + lane, mask, (lobes.specular - grazing) * intensity);
            add_to(buffers->grazing[channel] + lane, mask, grazing * intensity);
        }
    }
    add_to(span->light_count + lane, mask, vsplat((float)shading->count));
}

void SIMD(shade_light_buffers)(const Shading *shading, Spans spans, LightBuffers *buffers) {
    for (int row = 0; row < spans.rows; row++)
        for (int x = 0; x < spans.columns * SPAN; x += LANES) {
            Span *span = spans_at(spans, x / SPAN, row);
            add_light(shading, span, x % SPAN, buffers + (span - spans.first));
        }
}

void SIMD(shade_materials)(Spans spans, const LightBuffers *buffers) {
    for (int row = 0; row < spans.rows; row++)
        for (int column = 0; column < spans.columns; column++) {
            Span *span = spans_at(spans, column, row);
            const LightBuffers *light = buffers + (span - spans.first);
            for (int channel = 0; channel < 3; channel++)
                for (int lane = 0; lane < SPAN; lane += LANES)
                    add_to(span->color[channel] + lane, lanes_in_slice(span, lane, ANY_DEPTH),
                           vload(span->diffuse[channel] + lane) * vload(light->diffuse[channel] + lane) +
                               vload(span->head_on[channel] + lane) * vload(light->specular[channel] + lane) +
                               vload(light->grazing[channel] + lane));
        }
}
