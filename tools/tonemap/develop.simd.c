#include "develop.h"

#include "ocio/library.h"

// Brighter than any operator can tell apart, with a square that still fits a float.
#define LARGEST_LIGHT 1e15f
// A surface this bright is about white under every operator. Light beyond what such a surface would give at
// a pixel's coverage is glow: fire, flare, or a highlight spread thin by blur.
#define BRIGHTEST_SURFACE 16.f
#define LEAST_COVERAGE 1e-12f

VECTOR_INLINE vcolor finite_color(vcolor color) {
    color = (vcolor){vkeep(color.r == color.r, color.r), vkeep(color.g == color.g, color.g), // NOLINT: NaN
                     vkeep(color.b == color.b, color.b)};                                    // NOLINT
    return vcolor_clamp(color, -LARGEST_LIGHT, LARGEST_LIGHT);
}

// An encoded picture was premultiplied after its curve, if at all.
static void linearize(const OcioProcessor *curve, Span *span) {
    vfloat coverages[SPAN_PIXELS / LANES];
    for (int x = 0; x < span->count; x += LANES) {
        vfloat alpha = vclamp(vload(span->rgba[3] + x), 0, 1);
        coverages[x / LANES] = vselect(alpha > LEAST_COVERAGE, alpha, vsplat(1));
        span_store(span, x, finite_color(vcolor_scale(span_load(span, x), 1 / coverages[x / LANES])));
    }
    SIMD(ocio_apply)(curve, span);
    for (int x = 0; x < span->count; x += LANES)
        span_store(span, x, vcolor_scale(span_load(span, x), coverages[x / LANES]));
}

// Returns whether any pixel is less than opaque.
static bool expose(const ColorMatrix *to_input, Span *span) {
    vint translucent = {0};
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = vcolor_transform(to_input, finite_color(span_load(span, x)));
        span_store(span, x, vcolor_clamp(color, -LARGEST_LIGHT, LARGEST_LIGHT));
        vfloat alpha = vclamp(vload(span->rgba[3] + x), 0, 1);
        vstore(span->rgba[3] + x, alpha);
        translucent |= alpha < 1;
    }
    return vany(translucent);
}

// Unpremultiplies. The glow's alpha is the share of the pixel that it may fill. Returns whether there is any.
static bool separate_glow(Span *span, Span *glow) {
    vint found = {0};
    glow->count = span->count;
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = span_load(span, x);
        vfloat alpha = vload(span->rgba[3] + x), peak = vcolor_greatest(color);
        vfloat excess = peak - alpha * BRIGHTEST_SURFACE;
        vint glows = (excess > 0) & (alpha < 1);
        span_store(glow, x, vcolor_scale(color, vkeep(glows, excess / peak)));
        vstore(glow->rgba[3] + x, vkeep(glows, 1 - alpha));
        color = vcolor_scale(color, 1 / vmax(alpha, vsplat(LEAST_COVERAGE)));
        span_store(span, x, vcolor_clamp(color, -LARGEST_LIGHT, LARGEST_LIGHT));
        found |= glows;
    }
    return vany(found);
}

static void premultiply(Span *span, const Span *glow) {
    for (int channel = 0; channel < 3; channel++) {
        for (int x = 0; x < span->count; x += LANES) {
            vfloat value = vload(span->rgba[channel] + x) * vload(span->rgba[3] + x);
            if (glow)
                value += vload(glow->rgba[channel] + x) * vload(glow->rgba[3] + x);
            vstore(span->rgba[channel] + x, vmin(value, vsplat(1)));
        }
    }
}

// Straight colour cannot exceed its alpha, so glow raises the alpha just enough to carry it.
static void straighten(Span *span) {
    for (int x = 0; x < span->count; x += LANES) {
        vcolor color = span_load(span, x);
        vfloat alpha = vmax(vload(span->rgba[3] + x), vcolor_greatest(color));
        span_store(span, x, vcolor_clamp(vcolor_scale(color, 1 / vmax(alpha, vsplat(LEAST_COVERAGE))), 0, 1));
        vstore(span->rgba[3] + x, alpha);
    }
}

// Mixes as display light, so that a white background stays white under any operator and exposure.
static void cover_background(const Development *development, Span *span, const Span *glow) {
    Transfer transfer = displays[development->transform->settings.display].transfer;
    for (int channel = 0; channel < 3; channel++) {
        for (int x = 0; x < span->count; x += LANES) {
            vfloat signal = vload(span->rgba[channel] + x), alpha = vload(span->rgba[3] + x);
            vfloat light =
                vmix(vsplat(development->background[channel]), vtransfer_decode(transfer, signal), alpha);
            if (glow)
                light +=
                    vtransfer_decode(transfer, vload(glow->rgba[channel] + x)) * vload(glow->rgba[3] + x);
            vstore(span->rgba[channel] + x,
                   vselect(alpha < 1, vclamp(vtransfer_encode(transfer, light), 0, 1), signal));
        }
    }
}

static void develop_translucent(const Development *development, Span *span) {
    Span glow;
    bool glows = separate_glow(span, &glow);
    SIMD(transform_apply)(development->transform, span);
    if (glows)
        SIMD(transform_apply)(development->transform, &glow);
    if (development->alpha == ALPHA_FLATTENED)
        cover_background(development, span, glows ? &glow : NULL);
    else
        premultiply(span, glows ? &glow : NULL);
    if (development->alpha == ALPHA_STRAIGHT)
        straighten(span);
}

void SIMD(develop)(const Development *development, Span *span) {
    const float *background = development->background;
    bool flattens = development->alpha == ALPHA_FLATTENED;
    // Premultiplied light is already the composite over black.
    bool over_black = flattens && background[0] + background[1] + background[2] == 0;
    if (development->input_curve)
        linearize(development->input_curve, span);
    if (expose(&development->to_input, span) && !over_black)
        develop_translucent(development, span);
    else
        SIMD(transform_apply)(development->transform, span);
    for (int x = 0; x < span->count && flattens; x += LANES)
        vstore(span->rgba[3] + x, vsplat(1));
}

// Triangular noise leaves no trace of the steps. Beside black and white it would clip, and shift the
// average, so there the noise is uniform; that also keeps both exact. All channels share it: greys stay grey.
void SIMD(dither)(int bits, int left, int y, Span *span) {
    float step = 1 / (float)((1 << bits) - 1);
    for (int x = 0; x < span->count; x += LANES) {
        vuint noise = vscramble((vuint)(vlanes_int() + left + x) + ((uint32_t)y << 16));
        vfloat uniform = (vfrom_int((vint)(noise & 63)) - 31.5f) * (step / 64);
        vfloat triangular = uniform + (vfrom_int((vint)(noise >> 16)) - 32767.5f) * (step / 65536);
        for (int channel = 0; channel < 3; channel++) {
            vfloat value = vload(span->rgba[channel] + x);
            vstore(span->rgba[channel] + x,
                   value + vselect(vmin(value, 1 - value) < step / 2, uniform, triangular));
        }
    }
}
