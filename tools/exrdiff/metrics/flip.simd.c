#include "flip.h"

#include "curves.h"

// The paper's exponent for colour distances; the share of the largest distance that counts as large; and
// the error that such a distance gets.
#define COLOR_EXPONENT 0.7f
#define LARGE_DISTANCE 0.4f
#define LARGE_ERROR 0.95f

// A picture's work planes. The opponent colours become L*a*b* once they are filtered.
enum { LUMINANCE, RED_GREEN, BLUE_YELLOW, EDGES, POINTS, PICTURE_PLANES };
// The work planes after those of the two pictures.
enum { ERRORS = 2 * PICTURE_PLANES, SMOOTHED, DERIVED };

// Moves both sides of a pixel together into what FLIP can see. Clamping alone would hide errors in negative
// light, and above an encoded 1. Data has no look of its own, so its error is shown as grey against black.
VECTOR_INLINE void bring_into_view(vfloat *test, vfloat *reference, ChannelKind kind) {
    vdrop_non_finite(test, reference);
    if (!kind_is_color(kind)) {
        *test = vsrgb_decode(vabs(vcurve_error(*test, *reference, kind)));
        *reference = vsplat(0);
        return;
    }
    vfloat shift = vmin(vmin(*test, *reference), vsplat(0));
    if (kind == KIND_ENCODED)
        shift = vselect(shift < 0, shift, vmax(vmax(*test, *reference) - 1, vsplat(0)));
    *test -= shift;
    *reference -= shift;
    if (kind == KIND_ENCODED) {
        *test = vsrgb_decode(vclamp(*test, 0, 1));
        *reference = vsrgb_decode(vclamp(*reference, 0, 1));
    }
}

static void prepare(const Tile *tile, ChannelKind kind) {
    int channel_count = tile->test[0] == tile->test[1] ? 1 : 3;
    for (int channel = 0; channel < channel_count; channel++) {
        FOR_TILE_AND_MARGIN(at, tile) {
            vfloat test = vload(tile->test[channel] + at), reference = vload(tile->reference[channel] + at);
            bring_into_view(&test, &reference, kind);
            vstore(tile->test[channel] + at, test);
            vstore(tile->reference[channel] + at, reference);
        }
    }
}

VECTOR_INLINE vfloat tone_map(vfloat light) {
    light = vmin(light, vsplat(100)); // white by far, and safe to square
    return vmin(light * (TONE_A * light + TONE_B) / (light * (TONE_C * light + TONE_D) + TONE_E), vsplat(1));
}

VECTOR_INLINE vcolor load_color(float *const planes[3], int at) {
    return (vcolor){vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)};
}

VECTOR_INLINE void store_color(float *const planes[3], int at, vcolor color) {
    vstore(planes[0] + at, color.r);
    vstore(planes[1] + at, color.g);
    vstore(planes[2] + at, color.b);
}

// YyCxCz, less its scales and offset, which the filters would only carry along.
static void to_opponent(const Tile *tile, const FlipSettings *flip, float gain, float *const colors[3],
                        float *const planes[]) {
    FOR_TILE_AND_MARGIN(at, tile) {
        vcolor color = load_color(colors, at);
        if (flip->kind == KIND_LIGHT)
            color = (vcolor){tone_map(color.r * gain), tone_map(color.g * gain), tone_map(color.b * gain)};
        vcolor xyz = vcolor_transform(&flip->to_xyz, color);
        store_color(planes, at, (vcolor){xyz.g, xyz.r - xyz.g, xyz.g - xyz.b});
    }
}

// CIELAB's cube root, with its straight toe. Newton's method finds x^(-1/3) without dividing, from a guess
// that takes a third of the exponent's bits.
VECTOR_INLINE vfloat lab_curve(vfloat x) {
    vfloat root = (vfloat)(0x54a2fa8c - vto_int(vfrom_int((vint)vabs(x)) * (1.f / 3))), third = x * (1.f / 3);
    UNROLLED_FOR (int step = 0; step < 3; step++) {
        root *= 4.f / 3 - third * root * (root * root);
    }
    return vselect(x > 216.f / 24389, x * root * root, x * (841.f / 108) + 4.f / 29);
}

// L*a*b*, with chroma fading in the dark (the Hunt effect).
VECTOR_INLINE vcolor to_hunt_lab(const FlipSettings *flip, vcolor color) {
    vcolor xyz = vcolor_transform(&flip->to_xyz, color);
    vfloat y = lab_curve(xyz.g), lightness = 116 * y - 16;
    return (vcolor){lightness, 5 * lightness * (lab_curve(xyz.r) - y),
                    2 * lightness * (y - lab_curve(xyz.b))};
}

VECTOR_INLINE vfloat vlength(vfloat x, vfloat y) {
    return vsqrt(x * x + y * y);
}

// The HyAB distance, compressed.
VECTOR_INLINE vfloat color_distance(vcolor a, vcolor b) {
    return vpow(vabs(a.r - b.r) + vlength(a.g - b.g, a.b - b.b), vsplat(COLOR_EXPONENT));
}

static void find_features(const Tile *tile, const FlipSettings *flip, float *const planes[]) {
    const Filter *derivatives[2] = {&flip->edge, &flip->point};
    int height = tile->height, extra = flip->smooth.radius;
    SIMD(tile_filter_rows)(&flip->smooth, height, extra, planes[LUMINANCE], tile->work[SMOOTHED]);
    for (int index = 0; index < 2; index++) {
        float *across = planes[EDGES + index], *down = tile->work[DERIVED];
        SIMD(tile_filter_rows)(derivatives[index], height, extra, planes[LUMINANCE], tile->work[DERIVED]);
        SIMD(tile_filter_columns)(&flip->smooth, height, tile->work[DERIVED], across);
        SIMD(tile_filter_columns)(derivatives[index], height, tile->work[SMOOTHED], down);
        FOR_TILE(at, tile) {
            vstore(across + at, vlength(vload(across + at), vload(down + at)));
        }
    }
}

static void perceive_colors(const Tile *tile, const FlipSettings *flip, float *const planes[]) {
    float *wide = tile->work[SMOOTHED];
    tile_blur(tile, &flip->luminance, planes[LUMINANCE], planes[LUMINANCE]);
    tile_blur(tile, &flip->red_green, planes[RED_GREEN], planes[RED_GREEN]);
    tile_blur(tile, &flip->blue_yellow[0], planes[BLUE_YELLOW], wide);
    tile_blur(tile, &flip->blue_yellow[1], planes[BLUE_YELLOW], planes[BLUE_YELLOW]);
    FOR_TILE(at, tile) {
        vcolor seen = load_color(planes, at);
        vfloat blue_yellow = vmix(seen.b, vload(wide + at), vsplat(flip->wide_share));
        seen = vcolor_transform(&flip->from_xyz, (vcolor){seen.r + seen.g, seen.r, seen.r - blue_yellow});
        seen = (vcolor){vclamp(seen.r, 0, 1), vclamp(seen.g, 0, 1), vclamp(seen.b, 0, 1)};
        store_color(planes, at, to_hunt_lab(flip, seen));
    }
}

// Keeps each pixel's largest error over the exposures.
static void raise_errors(const Tile *tile, const FlipSettings *flip, bool first) {
    vfloat zero = {0}, one = vsplat(1);
    vfloat largest =
        color_distance(to_hunt_lab(flip, (vcolor){zero, one, zero}), // green is farthest from blue
                       to_hunt_lab(flip, (vcolor){zero, zero, one}));
    vfloat per_distance = 1 / largest;
    float *const *test = tile->work, *const *reference = tile->work + PICTURE_PLANES,
                 *errors = tile->work[ERRORS];
    FOR_TILE(at, tile) {
        vfloat distance = color_distance(load_color(test, at), load_color(reference, at)) * per_distance;
        vfloat color =
            vmin(distance * (LARGE_ERROR / LARGE_DISTANCE),
                 LARGE_ERROR + (distance - LARGE_DISTANCE) * ((1 - LARGE_ERROR) / (1 - LARGE_DISTANCE)));
        vfloat feature = vmax(vabs(vload(test[EDGES] + at) - vload(reference[EDGES] + at)),
                              vabs(vload(test[POINTS] + at) - vload(reference[POINTS] + at)));
        vfloat error = vmin(vpow(color, 1 - vsqrt(feature * 0.70710678f)), one);
        vstore(errors + at, first ? error : vmax(error, vload(errors + at)));
    }
}

double SIMD(flip_tile)(const Tile *tile, const void *settings) {
    const FlipSettings *flip = settings;
    prepare(tile, flip->kind);
    for (int exposure = 0; exposure < flip->exposures.count; exposure++) {
        for (int side = 0; side < 2; side++) {
            float *const *planes = tile->work + side * PICTURE_PLANES;
            to_opponent(tile, flip, flip->exposures.gains[exposure], side ? tile->reference : tile->test,
                        planes);
            find_features(tile, flip, planes);
            perceive_colors(tile, flip, planes);
        }
        raise_errors(tile, flip, exposure == 0);
    }
    vfloat total = {0};
    for (int y = 0; y < tile->height; y++) {
        float *heat = flip->heat ? plane_row(flip->heat, tile->y + y) + tile->x : NULL;
        for (int x = 0; x < tile->width; x += LANES) {
            vfloat error = vload(tile->work[ERRORS] + y * TILE_STRIDE + x);
            total += vkeep(vlanes_int() < tile->width - x, error);
            if (heat)
                vstore(heat + x, vmax(error, vload(heat + x)));
        }
    }
    return vsum(total);
}
