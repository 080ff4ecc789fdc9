// The 32-bit words of a GBuffer, and arithmetic on colours. For *.simd.c files. From the lowest bit up:
//
//     colour    red 9, green 9, blue 8, a shared exponent 6
//     albedo    the square roots of red, green and blue, 10 each
//     surface   the normal's x, y and z, 8 each, then 8 of the object id
#pragma once

#include "color/vector_color.h"
#include "gbuffer.h"
#include "motion/field_vector.h"
#include "simd/vector.h"

#define COLOR_SMALLEST 0x1p-31f
#define COLOR_LARGEST 0x1p31f
// Added to every albedo: black surfaces still reflect a little, and can be divided by.
#define ALBEDO_FLOOR 0.008f
#define ALBEDO_LARGEST 3.99f

enum { COLOR_EXPONENT_BIAS = 127 - 31 - 8, ALBEDO_ROOT_STEPS = 512, NORMAL_STEPS = 127, NORMAL_ZERO = 128 };

VECTOR_INLINE vcolor rgb_load(const Plane planes[3], ptrdiff_t at) {
    return (vcolor){vload(planes[0].pixels + at), vload(planes[1].pixels + at), vload(planes[2].pixels + at)};
}

VECTOR_INLINE void rgb_store(const Plane planes[3], ptrdiff_t at, vcolor value) {
    vstore(planes[0].pixels + at, value.r);
    vstore(planes[1].pixels + at, value.g);
    vstore(planes[2].pixels + at, value.b);
}

#define RGB_OPERATION(name, combine)                                                                         \
    VECTOR_INLINE vcolor name(vcolor a, vcolor b) {                                                          \
        return (vcolor){combine(a.r, b.r), combine(a.g, b.g), combine(a.b, b.b)};                            \
    }
#define VECTOR_SUBTRACT(a, b) ((a) - (b))
#define VECTOR_MULTIPLY(a, b) ((a) * (b))
#define VECTOR_DIVIDE(a, b) ((a) / (b))
RGB_OPERATION(rgb_add, VECTOR_ADD)
RGB_OPERATION(rgb_subtract, VECTOR_SUBTRACT)
RGB_OPERATION(rgb_multiply, VECTOR_MULTIPLY)
RGB_OPERATION(rgb_divide, VECTOR_DIVIDE)
RGB_OPERATION(rgb_min, vmin)
RGB_OPERATION(rgb_max, vmax)

VECTOR_INLINE vcolor rgb_grey(vfloat value) {
    return (vcolor){value, value, value};
}

VECTOR_INLINE vcolor rgb_scale(vcolor value, vfloat factor) {
    return rgb_multiply(value, rgb_grey(factor));
}

VECTOR_INLINE vcolor rgb_add_scaled(vcolor sum, vcolor value, vfloat factor) {
    return rgb_add(sum, rgb_scale(value, factor));
}

VECTOR_INLINE vcolor rgb_select(vint mask, vcolor if_set, vcolor if_clear) {
    return (vcolor){vselect(mask, if_set.r, if_clear.r), vselect(mask, if_set.g, if_clear.g),
                    vselect(mask, if_set.b, if_clear.b)};
}

VECTOR_INLINE vfloat rgb_sum(vcolor value) {
    return value.r + value.g + value.b;
}

VECTOR_INLINE vfloat rgb_square(vcolor value) {
    return rgb_sum(rgb_multiply(value, value));
}

VECTOR_INLINE vfloat rgb_luminance(vcolor value) {
    return 0.2126f * value.r + 0.7152f * value.g + 0.0722f * value.b;
}

VECTOR_INLINE vfloat rgb_greatest(vcolor value) {
    return vmax(vmax(value.r, value.g), value.b);
}

VECTOR_INLINE vint word_load(const Plane *plane, ptrdiff_t at) {
    return (vint)vload(plane->pixels + at);
}

VECTOR_INLINE vfloat word_splat(const float *pixel) {
    int32_t word;
    memcpy(&word, pixel, sizeof word);
    return (vfloat)vsplat_int(word);
}

VECTOR_INLINE void word_store(const Plane *plane, ptrdiff_t at, vint word) {
    vstore(plane->pixels + at, (vfloat)word);
}

VECTOR_INLINE vint round_positive(vfloat value) {
    return vto_int(value + 0.5f);
}

// Negative light packs as 0.
VECTOR_INLINE vint color_pack(vcolor color) {
    color = rgb_min(rgb_max(color, (vcolor){0}), rgb_grey(vsplat(COLOR_LARGEST)));
    // The margin keeps a value just under a power of two from rounding up out of its field.
    vfloat greatest = vmax(rgb_greatest(color) * (1 + 0x1p-8f), vsplat(COLOR_SMALLEST));
    vint exponent = ((vint)greatest >> 23) - 8; // of one step of red and green
    vfloat per_step = (vfloat)((254 - exponent) << 23);
    vint fields = round_positive(color.r * per_step) | round_positive(color.g * per_step) << 9 |
                  round_positive(color.b * per_step * 0.5f) << 18;
    return fields | (vint)((vuint)(exponent - COLOR_EXPONENT_BIAS) << 26);
}

VECTOR_INLINE vcolor color_unpack(vint word) {
    vfloat step = (vfloat)((((vuint)word >> 26) + COLOR_EXPONENT_BIAS) << 23);
    return rgb_scale((vcolor){vfrom_int(word & 511), vfrom_int(word >> 9 & 511), vfrom_int(word >> 17 & 510)},
                     step);
}

VECTOR_INLINE vint albedo_field(vfloat albedo) {
    return round_positive(vsqrt(vclamp(albedo + ALBEDO_FLOOR, ALBEDO_FLOOR, ALBEDO_LARGEST)) *
                          ALBEDO_ROOT_STEPS);
}

// Adds the floor, so the unpacked albedo is always safe to divide by.
VECTOR_INLINE vint albedo_pack(vcolor albedo) {
    return albedo_field(albedo.r) | albedo_field(albedo.g) << 10 | albedo_field(albedo.b) << 20;
}

VECTOR_INLINE vcolor albedo_unpack(vint word) {
    vcolor root = {vfrom_int(word & 1023), vfrom_int(word >> 10 & 1023), vfrom_int(word >> 20)};
    root = rgb_scale(root, vsplat(1.0f / ALBEDO_ROOT_STEPS));
    return rgb_multiply(root, root);
}

VECTOR_INLINE vint normal_field(vfloat component) {
    return round_positive(component * NORMAL_STEPS + NORMAL_ZERO);
}

// The normal has length 1 or 0.
VECTOR_INLINE vint surface_pack(vcolor normal, vint id) {
    return normal_field(normal.r) | normal_field(normal.g) << 8 | normal_field(normal.b) << 16 |
           (vint)((vuint)id << 24);
}

// In steps of 1 / NORMAL_STEPS, offset by NORMAL_ZERO.
VECTOR_INLINE vcolor normal_fields(vint surface) {
    return (vcolor){vfrom_int(surface & 255), vfrom_int(surface >> 8 & 255), vfrom_int(surface >> 16 & 255)};
}

// The squared distance between two unit normals: 2 - 2 cos(angle).
VECTOR_INLINE vfloat normal_distance(vcolor fields, vint other_surface) {
    return rgb_square(rgb_subtract(fields, normal_fields(other_surface))) *
           (1.0f / (NORMAL_STEPS * NORMAL_STEPS));
}

VECTOR_INLINE vint same_object(vint surface, vint other) {
    return (surface ^ other) >> 24 == 0;
}

VECTOR_INLINE vint is_sky(vfloat nearness, vint surface) {
    return (nearness == 0) & ((surface & 0xffffff) == NORMAL_ZERO * 0x010101);
}

// Makes the border beside row `y`, and above or below it, repeat the edge. Unlike plane_extend_edges it
// runs in the loop that has just written the row.
static inline void extend_row(const Plane *planes, int count, int y) {
    for (const Plane *plane = planes; plane < planes + count; plane++) {
        float *row = plane_row(plane, y), *start = row - SIMD_MOST_LANES;
        vfloat left = word_splat(row);
        vfloat right = word_splat(row + plane->width - 1);
        for (int x = 0; x < SIMD_MOST_LANES; x += LANES)
            vstore(start + x, left);
        for (float *end = start + plane->stride - LANES, *pixel = row + plane->width; pixel < end + LANES;
             pixel += LANES)
            vstore(pixel < end ? pixel : end, right);
        if (y == 0)
            memcpy(start - plane->stride, start, (size_t)plane->stride * sizeof(float));
        if (y == plane->height - 1)
            memcpy(start + plane->stride, start, (size_t)plane->stride * sizeof(float));
    }
}
