// The constants and hue tables for one display. The searches run on vectors of hues, to start quickly.
#include <math.h>
#include <stdlib.h>

#include "aces2_model.h"
#include "color/display.h"

enum {
    SAMPLES = 360,
    PADDED_SAMPLES = 368, // whole vectors, with the first sample again after the last
    CORNERS = 6,          // of the colour cube, leaving out black and white
    SEARCH_BITS = 22,
};

typedef struct {
    float hue[PADDED_SAMPLES], facts[HUE_FACTS][PADDED_SAMPLES];
} Samples;

// Narrows `value` from 0 up to the point, below `range`, where `is_below` stops holding for `guess`.
#define BISECT(value, range, is_below)                                                                       \
    vfloat value = {0};                                                                                      \
    for (int bit_ = 1; bit_ <= SEARCH_BITS; bit_++) {                                                        \
        vfloat guess = (value) + (range) / (float)(1 << bit_);                                               \
        (value) = vselect(is_below, guess, value);                                                           \
    }

// Adapts fully to the space's own white.
static ColorMatrix cone_matrix(const Primaries *space) {
    const Primaries cones = {{0.8336f, 0.1735f}, {2.3854f, -1.4659f}, {0.087f, -0.125f}, {0.333f, 0.333f}};
    ColorMatrix matrix =
        color_matrix_product(color_matrix_inverse(primaries_to_xyz(&cones)), primaries_to_xyz(space));
    float white[3];
    color_matrix_apply(&matrix, (float[]){1, 1, 1}, white);
    return color_matrix_product(color_matrix_diagonal(LUMINANCE_ADAPTATION / white[0],
                                                      LUMINANCE_ADAPTATION / white[1],
                                                      LUMINANCE_ADAPTATION / white[2]),
                                matrix);
}

static void set_matrices(Aces2 *aces, const Primaries *display) {
    const float achromatic = 1 / (3.05f * WHITE_RESPONSE), chromatic = 400 * 43 * 0.9f;
    const ColorMatrix opponents = {{{2, 1, 0.05f}, {1, -12.f / 11, 1.f / 11}, {1.f / 9, 1.f / 9, -2.f / 9}}};
    aces->responses_to_opponents =
        color_matrix_product(color_matrix_diagonal(achromatic, chromatic, chromatic), opponents);
    aces->opponents_to_responses = color_matrix_inverse(aces->responses_to_opponents);
    aces->scene_to_cones = cone_matrix(&primaries_ap1);
    aces->cones_to_scene = color_matrix_inverse(aces->scene_to_cones);
    aces->display_to_cones = cone_matrix(display);
    aces->cones_to_display = color_matrix_inverse(aces->display_to_cones);
}

static float before_flare(float light) {
    return (light + sqrtf(light * (light + 4 * TONE_FLARE))) / 2;
}

static float grey_lightness(float light) {
    return lightness_from_achromatic(achromatic_from_light(vsplat(light)))[0];
}

// Siragusano's curve, fitted through scene grey and through the scene value that reaches the peak.
static void set_tone_scale(Aces2 *aces, float peak) {
    float roof = 128 + 384 * log10f(peak), grey = 0.10013f * (1 + 0.14f * log2f(peak)),
          top = before_flare(peak);
    float grey_ratio = powf(before_flare(grey) / top, 1 / TONE_CONTRAST) * roof / (roof + top);
    aces->tone_half_light = 0.18f * (1 - grey_ratio) / grey_ratio;
    aces->tone_scale = top / powf(roof / (roof + aces->tone_half_light), TONE_CONTRAST);
    aces->scene_limit = 8 * roof;
    aces->peak = peak;
    aces->peak_lightness = grey_lightness(peak);
    aces->grey_lightness = grey_lightness(grey);
}

static void set_compressions(Aces2 *aces, float peak) {
    float decades = log10f(peak), nits = peak * SDR_WHITE_NITS;
    aces->compression = 2.4f * (1 + 3.3f * decades);
    aces->expansion = fmaxf(1.3f * (1 - 0.69f * decades), 0.2f);
    aces->expansion_threshold = 0.5f / nits;
    aces->colorfulness_scale = powf(0.03379f * nits, 0.30596f) - 0.45135f;
    aces->focus_distance = 1.35f * (1 + 1.75f * decades);
    aces->bottom_power = 1 / (1.14f + 0.07f * decades);
}

// Walks the cube's edges: 0 is red, 1 yellow, 2 green, and so on round to 6.
static vcolor edge_opponents(const Aces2 *aces, const ColorMatrix *to_cones, vfloat position, vfloat level) {
    vcolor color = {vabs(position - 3) - 1, 2 - vabs(position - 2), 2 - vabs(position - 4)};
    vcolor cones = vcolor_transform(to_cones, vcolor_scale(vcolor_clamp(color, 0, 1), level));
    return vcolor_transform(&aces->responses_to_opponents,
                            (vcolor){cone_response(cones.r), cone_response(cones.g), cone_response(cones.b)});
}

static vcolor cusp_opponents(const Aces2 *aces, vfloat position) {
    return edge_opponents(aces, &aces->display_to_cones, position, vsplat(aces->peak));
}

static vcolor shade_cones(const Aces2 *aces, Shade shade, vfloat hue) {
    vcolor opponents = {achromatic_from_lightness(shade.lightness),
                        shade.colorfulness * vcos(hue * (PI / 180)),
                        shade.colorfulness * vsin(hue * (PI / 180))};
    vcolor responses = vcolor_transform(&aces->opponents_to_responses, opponents);
    return (vcolor){cone_from_response(responses.r), cone_from_response(responses.g),
                    cone_from_response(responses.b)};
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// The hues of the display's corners and of AP1's at peak lightness, in order.
static void find_corner_hues(const Aces2 *aces, float hues[2 * CORNERS]) {
    vfloat peak = achromatic_from_light(vsplat(aces->peak));
    for (int corner = 0; corner < CORNERS; corner++) {
        vfloat position = vsplat((float)corner);
        BISECT(level, aces->scene_limit,
               edge_opponents(aces, &aces->scene_to_cones, position, guess).r < peak)
        hues[corner] = hue_of(edge_opponents(aces, &aces->scene_to_cones, position, level))[0];
        hues[CORNERS + corner] = hue_of(cusp_opponents(aces, position))[0];
    }
    qsort(hues, 2 * CORNERS, sizeof *hues, compare_floats);
}

// The standard samples about every degree, with a sample exactly on each corner.
static void place_samples(const Aces2 *aces, Samples *samples) {
    enum { ANCHORS = 2 * CORNERS + 2 };
    float hues[ANCHORS] = {[ANCHORS - 1] = 360};
    int places[ANCHORS] = {[ANCHORS - 1] = SAMPLES};
    find_corner_hues(aces, hues + 1);
    for (int anchor = 1; anchor < ANCHORS - 1; anchor++) {
        places[anchor] = clamp_int((int)lroundf(hues[anchor]), 1, SAMPLES - 1);
        if (places[anchor] > places[anchor - 1])
            continue;
        if (anchor > 2 && places[anchor - 1] - 1 > places[anchor - 2])
            places[anchor] = places[anchor - 1]--;
        else
            places[anchor] = places[anchor - 1] + 1;
    }
    for (int anchor = 0; anchor < ANCHORS - 1; anchor++)
        for (int index = places[anchor]; index <= places[anchor + 1]; index++)
            samples->hue[index] =
                mix_float(hues[anchor], hues[anchor + 1],
                          (float)(index - places[anchor]) / (float)(places[anchor + 1] - places[anchor]));
}

static vfloat turn_from(vfloat start, vfloat hue) {
    return hue - start + vkeep(hue < start, vsplat(360));
}

static Shade find_cusp(const Aces2 *aces, vfloat hue) {
    // A little before red, so that rounding cannot carry a hue at red round to the far end.
    vfloat start = hue_of(cusp_opponents(aces, vsplat(0))) - 1e-3f;
    BISECT(position, 6, turn_from(start, hue_of(cusp_opponents(aces, guess))) < turn_from(start, hue))
    vcolor opponents = cusp_opponents(aces, position);
    const float widening = 1 + 0.27f * CUSP_SMOOTHING; // makes up for what rounding the cusp cuts off
    return (Shade){lightness_from_achromatic(opponents.r), colorfulness_of(opponents) * widening};
}

static vint is_inside_ap1(const Aces2 *aces, vfloat colorfulness, vfloat hue) {
    vcolor cones = shade_cones(aces, (Shade){vsplat(aces->peak_lightness), colorfulness}, hue);
    return vcolor_least(vcolor_transform(&aces->cones_to_scene, cones)) >= 0;
}

// The first way out of AP1: far beyond it the model folds back inside.
static vfloat find_reach(const Aces2 *aces, vfloat hue) {
    enum { STRIDE = 50, STRIDES = 25 };
    vfloat inside = {0};
    vint going = vsplat_int(-1);
    for (int stride = 0; stride < STRIDES && vany(going); stride++) {
        going = is_inside_ap1(aces, inside + (float)STRIDE, hue);
        inside += vkeep(going, vsplat(STRIDE));
    }
    BISECT(rest, STRIDE, is_inside_ap1(aces, inside + guess, hue))
    return inside + rest;
}

static vint boundary_cuts_gamut(const Aces2 *aces, Line line, Shade cusp, vfloat cusp_axis, vfloat gamma,
                                vfloat hue) {
    vfloat boundary = gamut_boundary(aces, line, cusp, cusp_axis, 1 / gamma);
    vcolor cones = shade_cones(aces, (Shade){line.axis + line.slope * boundary, boundary}, hue);
    return vcolor_greatest(vcolor_transform(&aces->cones_to_display, cones)) <= aces->peak;
}

// The tightest upper boundary that stays outside the true gamut at five heights.
static vfloat find_top_power(const Aces2 *aces, Shade cusp, vfloat hue) {
    static const float heights[] = {0.01f, 0.1f, 0.5f, 0.8f, 0.99f};
    const float largest_gamma = 5.2f;
    vfloat needed = {0};
    for (int index = 0; index < COUNT_OF(heights); index++) {
        Shade probe = {vmix(cusp.lightness, vsplat(aces->peak_lightness), vsplat(heights[index])),
                       cusp.colorfulness};
        Projection projection = projection_for(aces, probe.lightness, cusp);
        Line line = line_through(aces, projection, probe);
        vfloat cusp_axis = line_through(aces, projection, cusp).axis;
        BISECT(gamma, largest_gamma, boundary_cuts_gamut(aces, line, cusp, cusp_axis, guess, hue))
        needed = vmax(needed, gamma);
    }
    return 1 / needed;
}

static void measure_samples(const Aces2 *aces, Samples *samples) {
    for (int index = 0; index < PADDED_SAMPLES; index += LANES) {
        vfloat hue = vload(samples->hue + index);
        Shade cusp = find_cusp(aces, hue);
        vstore(samples->facts[HUE_CUSP_LIGHTNESS] + index, cusp.lightness);
        vstore(samples->facts[HUE_CUSP_COLORFULNESS] + index, cusp.colorfulness);
        vstore(samples->facts[HUE_TOP_POWER] + index, find_top_power(aces, cusp, hue));
        vstore(samples->facts[HUE_REACH] + index, find_reach(aces, vlanes() + (float)index)); // whole degrees
    }
}

// A fine even table spares each pixel the search through uneven samples.
static void fill_hue_table(Aces2 *aces, const Samples *samples) {
    int sample = 0;
    for (int step = 0; step < COUNT_OF(aces->hues); step++) {
        float hue = (float)step * (360.f / ACES2_HUE_STEPS);
        while (sample < SAMPLES - 1 && samples->hue[sample + 1] <= hue)
            sample++;
        float along = (hue - samples->hue[sample]) / (samples->hue[sample + 1] - samples->hue[sample]);
        for (int fact = 0; fact < HUE_REACH; fact++)
            aces->hues[step][fact] =
                mix_float(samples->facts[fact][sample], samples->facts[fact][sample + 1], along);
        const float *reach = samples->facts[HUE_REACH] + (int)hue;
        aces->hues[step][HUE_REACH] = mix_float(reach[0], reach[1], hue - floorf(hue));
    }
}

void SIMD(aces2_setup)(Aces2 *aces, const Primaries *display, float peak) {
    set_matrices(aces, display);
    set_tone_scale(aces, peak);
    set_compressions(aces, peak);
    Samples samples = {0};
    place_samples(aces, &samples);
    measure_samples(aces, &samples);
    fill_hue_table(aces, &samples);
}
