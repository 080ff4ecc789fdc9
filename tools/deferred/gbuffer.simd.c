#include "gbuffer.h"

#include "kernels/convert.h"
#include "shading/environment_vector.h"
#include "span_vector.h"

enum { PIECE = 256 }; // pixels of a row that are converted at once

// On anything smoother, a point light's highlight falls between pixels.
#define LEAST_ROUGHNESS 0.08f
// Shading normals can lean away from the eye. The view is then bent back to this cosine.
#define LEAST_COS_VIEW 1e-3f
// Antialiasing shortens normals toward the sky's zero. Below this squared length there is no surface.
#define SHORTEST_NORMAL 1e-6f

typedef struct {
    float normal[3][PIECE], position[3][PIECE], albedo[3][PIECE];
    float depth[PIECE], roughness[PIECE], metalness[PIECE];
} Piece;

// A region's rows are too short, and too far apart, for the processor to see them coming.
VECTOR_INLINE void prefetch_next_row(const Channel *channel, Box line) {
    enum { CACHE_LINE = 64 };
    Box next = box_intersection(channel->window, (Box){line.x, line.y + 1, line.width, 1});
    if (box_is_empty(next))
        return;
    size_t size = pixel_size(channel->type);
    const char *start = channel_row(channel, next.y) + (size_t)(next.x - channel->window.x) * size;
    for (size_t offset = 0; offset < (size_t)next.width * size; offset += CACHE_LINE)
        __builtin_prefetch(start + offset);
}

// Fills up to the end of the last span.
static void read_values(const Channel *channel, Box line, float otherwise, float *values) {
    int count = round_up(line.width, SPAN);
    if (!channel) {
        for (int x = 0; x < count; x += LANES)
            vstore(values + x, vsplat(otherwise));
        return;
    }
    channel_read_row(channel, line.x, line.y, count, otherwise, values);
    prefetch_next_row(channel, line);
}

static void read_piece(const GBuffer *gbuffer, Box line, Piece *piece) {
    for (int axis = 0; axis < 3; axis++) {
        read_values(gbuffer->normal.channels[axis], line, NAN, piece->normal[axis]);
        read_values(gbuffer->albedo[axis], line, 0, piece->albedo[axis]);
        if (gbuffer->position.channels[0])
            read_values(gbuffer->position.channels[axis], line, NAN, piece->position[axis]);
    }
    read_values(gbuffer->roughness.channel, line, gbuffer->roughness.otherwise, piece->roughness);
    read_values(gbuffer->metalness.channel, line, gbuffer->metalness.otherwise, piece->metalness);
    read_values(gbuffer->depth, line, gbuffer->depth ? NAN : 1, piece->depth);
    if (gbuffer->depth)
        SIMD(depth_to_planar)(&gbuffer->depth_encoding, line.x, line.y, line.width, NAN, piece->depth);
}

VECTOR_INLINE Real3 in_camera_space(const VectorPass *pass, const float values[3][PIECE], int x) {
    Real3 stored = {vload(values[0] + x), vload(values[1] + x), vload(values[2] + x)};
    Real3 shift = real3(vector3_subtract(vector3_all(pass->offset), pass->origin));
    return real3_to_local(&pass->axes, real3_add_scaled(shift, stored, vsplat(pass->scale)));
}

// The rays of the pixels from (x, y) rightward, at a depth of 1.
VECTOR_INLINE Real3 pixel_rays(const Projection *projection, int x, int y) {
    return (Real3){(vlanes() + ((float)x - projection->center[0])) * (1 / projection->focal[0]),
                   vsplat((projection->center[1] - (float)y) / projection->focal[1]), vsplat(1)};
}

VECTOR_INLINE Real3 kept(vint mask, Real3 vector) {
    return (Real3){vkeep(mask, vector.x), vkeep(mask, vector.y), vkeep(mask, vector.z)};
}

VECTOR_INLINE void load_geometry(const GBuffer *gbuffer, const Piece *piece, Box line, int x, Span *span) {
    int lane = x % SPAN;
    vfloat depth = vload(piece->depth + x);
    Real3 normal = in_camera_space(&gbuffer->normal, piece->normal, x);
    Real3 position = gbuffer->position.channels[0]
                         ? in_camera_space(&gbuffer->position, piece->position, x)
                         : real3_scale(pixel_rays(&gbuffer->view.projection, line.x + x, line.y), depth);
    vfloat length2 = real3_dot(normal, normal);
    vint surface = (depth > 0) & (length2 > SHORTEST_NORMAL) & vis_finite(length2) &
                   (real3_dot(position, position) < DEPTH_SKY * DEPTH_SKY) & (vlanes_int() < line.width - x);
    position = kept(surface, position);
    normal = kept(surface, real3_normalize(normal));

    Real3 view = real3_scale(real3_normalize(position), vsplat(-1));
    vfloat cos_view = real3_dot(view, normal);
    if (vany(surface & (cos_view < LEAST_COS_VIEW))) {
        Real3 tangent = real3_add_scaled(view, normal, -vmin(cos_view, vsplat(0)));
        vint away = cos_view < LEAST_COS_VIEW;
        Real3 bent = real3_normalize(real3_add_scaled(tangent, normal, vsplat(LEAST_COS_VIEW)));
        view = real3_add_scaled(kept(away, bent), kept(~away, view), vsplat(1));
        cos_view = real3_dot(view, normal);
    }
    vstore(span->depth + lane, vselect(surface, position.z, vsplat(NAN)));
    store3(span->position, lane, position);
    store3(span->normal, lane, normal);
    store3(span->view, lane, view);
    vstore(span->cos_view + lane, vclamp(cos_view, LEAST_COS_VIEW, 1));
}

VECTOR_INLINE void load_material(Brdf brdf, const Piece *piece, int x, Span *span) {
    int lane = x % SPAN;
    vfloat roughness = vclamp(vload(piece->roughness + x), 0, 1),
           metalness = vclamp(vload(piece->metalness + x), 0, 1);
    Gloss gloss = brdf_gloss(brdf, vmax(roughness, vsplat(LEAST_ROUGHNESS)));
    vstore(span->roughness + lane, roughness);
    vstore(span->alpha + lane, gloss.alpha);
    vstore(span->exponent + lane, gloss.exponent);
    vstore(span->peak + lane, gloss.peak);
    vstore(span->grazing_gloss + lane, gloss.grazing_gloss);
    UNROLLED_FOR (int channel = 0; channel < 3; channel++) {
        vfloat albedo = vclamp(vload(piece->albedo[channel] + x), 0, 1);
        vstore(span->diffuse[channel] + lane, brdf_diffuse_color(brdf, albedo, metalness));
        vstore(span->head_on[channel] + lane, brdf_head_on(albedo, metalness));
        vstore(span->color[channel] + lane, vsplat(0));
    }
    vstore(span->light_count + lane, vsplat(0));
}

static Box piece_of(Box region, int left, int row) {
    return (Box){region.x + left, region.y + row, min_int(PIECE, region.width - left), 1};
}

void SIMD(gbuffer_load)(const GBuffer *gbuffer, Brdf brdf, Box region, Spans spans) {
    const GBuffer local = *gbuffer;
    for (int row = 0; row < region.height; row++)
        for (int left = 0; left < region.width; left += PIECE) {
            Box line = piece_of(region, left, row);
            Piece piece;
            read_piece(gbuffer, line, &piece);
            for (int x = 0; x < round_up(line.width, SPAN); x += LANES) {
                Span *span = spans_at(spans, (left + x) / SPAN, row);
                load_geometry(&local, &piece, line, x, span);
                load_material(brdf, &piece, x, span);
            }
        }
}

// Where the frame is transparent the map must not show, so it fills only what alpha covers.
static void draw_background(const GBuffer *gbuffer, const ImageLight *light, Box line, const Span *spans,
                            float color[3][PIECE]) {
    float alpha[PIECE];
    read_values(gbuffer->old_color[3], line, 1, alpha);
    for (int x = 0; x < line.width; x += LANES) {
        if (vall(lanes_in_slice(spans + x / SPAN, x % SPAN, ANY_DEPTH)))
            continue;
        Real3 ray = real3_normalize(pixel_rays(&gbuffer->view.projection, line.x + x, line.y));
        vfloat sky[4], cover = vclamp(vload(alpha + x), 0, 1);
        environment_lookups(&light->levels[0], real3_to_local(&light->axes, ray), sky);
        UNROLLED_FOR (int channel = 0; channel < 3; channel++)
            vstore(color[channel] + x, sky[channel] * light->intensity * cover);
    }
}

void SIMD(gbuffer_store)(const GBuffer *gbuffer, const ImageLight *background, bool add, Box region,
                         Spans spans) {
    for (int row = 0; row < region.height; row++)
        for (int left = 0; left < region.width; left += PIECE) {
            Box line = piece_of(region, left, row);
            const Span *first = spans_at(spans, left / SPAN, row);
            float color[3][PIECE];
            for (int channel = 0; channel < 3; channel++)
                read_values(gbuffer->old_color[channel], line, 0, color[channel]);
            if (background)
                draw_background(gbuffer, background, line, first, color);
            for (int channel = 0; channel < 3; channel++) {
                for (int x = 0; x < line.width; x += LANES) {
                    const Span *span = first + x / SPAN;
                    vfloat old = vload(color[channel] + x), lit = vload(span->color[channel] + x % SPAN);
                    vstore(color[channel] + x,
                           vselect(lanes_in_slice(span, x % SPAN, ANY_DEPTH), add ? old + lit : lit, old));
                }
                channel_write_row(gbuffer->color[channel], line.x, line.y, line.width, color[channel]);
            }
        }
}
