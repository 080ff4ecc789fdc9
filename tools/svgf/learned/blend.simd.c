#include "blend.h"

#include "activation.h"
#include "own_frame.h"
#include "smooth.h"
#include "svgf/temporal/tile.h"

#define ALBEDO_FLOOR 0.008f // black surfaces still reflect a little, and can be divided by

VECTOR_INLINE vfloat output_at(const Image *outputs, int output, int x, int y) {
    return vload_half(image_halves(outputs, output, y) + x);
}

VECTOR_INLINE void overrule(const Image *outputs, int output, int x, int y, vint where, float value) {
    vstore_half(image_halves(outputs, output, y) + x,
                vselect(where, vsplat(value), output_at(outputs, output, x, y)));
}

// Leaves the frames' mean as it is.
VECTOR_INLINE void spare(const Image *outputs, int last_pass, int x, int y, vint where) {
    const float certain = 30;
    if (!vany(where))
        return;
    overrule(outputs, COLOR_KEPT, x, y, where, certain);
    for (int output = OWN_ALBEDO; output < LEARNED_GUIDE; output++)
        overrule(outputs, output, x, y, where, 0);
    for (int pair = 0; pair < TAP_PAIRS; pair++)
        overrule(outputs, last_pass + pair, x, y, where, 0);
}

void SIMD(spare_steady_row)(const Image *statistics, const Image *contrast, int last_pass, int y,
                            const Image *outputs) {
    const float least_frames = 3, most_variance = 0.12f; // a fifth of a stop in each component
    for (int x = 0; x < statistics->width; x += LANES)
        spare(outputs, last_pass, x, y,
              (vload(image_floats(contrast, 0, y) + x) >= 1) &
                  (vload(image_floats(statistics, SQUARED_WEIGHTS, y) + x) < 1 / least_frames) &
                  (vload(image_floats(statistics, COLOR_VARIANCE, y) + x) < most_variance));
}

void SIMD(spare_clean_row)(const Image *statistics, int last_pass, int y, const Image *outputs) {
    const float rounding = 1e-6f;
    for (int x = 0; x < statistics->width; x += LANES) {
        vint clean = (vload(image_floats(statistics, SQUARED_WEIGHTS, y) + x) < 0.9f) &
                     (vload(image_floats(statistics, COLOR_VARIANCE, y) + x) < rounding);
        for (int down = -CLEAN_REACH; down <= CLEAN_REACH && vany(clean); down++) {
            const float *row =
                image_floats(statistics, COLOR_VARIANCE, clamp_int(y + down, 0, statistics->height - 1));
            for (int right = -CLEAN_REACH; right <= CLEAN_REACH; right++)
                clean &= (vload(row + x + right) < rounding) |
                         ((vuint)(vlanes_int() + x + right) >= (unsigned)statistics->width);
        }
        spare(outputs, last_pass, x, y, clean);
    }
}

void SIMD(blend_own_row)(const Snapshot *current, const Image *outputs, int y, const Image *mean) {
    for (int x = 0; x < current->window.width; x += LANES) {
        vfloat share = vclamp(output_at(outputs, OWN_SHARE, x, y) / 4, -1, 1);
        mix_in_own_frame(current, x, y, AT_ALBEDO, share, mean);
    }
}

void SIMD(restore_row)(const Snapshot *current, const Image *mean, const Image *statistics,
                       const Image *outputs, const Image *contrast, int y, const Image *smooth) {
    for (int x = 0; x < current->window.width; x += LANES) {
        vfloat trust = sigmoid(output_at(outputs, ALBEDO_TRUST, x, y));
        vfloat kept = sigmoid(output_at(outputs, COLOR_KEPT, x, y) - 3);
        vfloat alpha_kept = sigmoid(output_at(outputs, ALPHA_KEPT, x, y));
        vfloat of_smooth[] = {[AS_ALPHA] = 1 - alpha_kept, [AS_TINT] = vsplat(0)};
        vfloat of_mean[] = {[AS_ALPHA] = alpha_kept, [AS_TINT] = vsplat(1)};
        for (int component = 0; component < 3; component++) {
            vfloat own = vload(image_floats(statistics, OWN + AT_ALBEDO + component, y) + x);
            vfloat sharp = vmax(vload(image_floats(mean, AT_ALBEDO + component, y) + x), vsplat(0));
            vfloat blurred = vmax(vload(image_floats(smooth, AT_ALBEDO + component, y) + x), vsplat(0));
            // Scaled by the contrast, so that a flat picture stays as it is.
            vfloat change =
                output_at(outputs, GAIN + component, x, y) * vload(image_floats(contrast, 0, y) + x) +
                output_at(outputs, OWN_ALBEDO, x, y) * (own - sharp) / (sharp + ALBEDO_FLOOR);
            vfloat gain = 1 + vclamp(change / 4, -0.8f, 2);
            of_smooth[component] =
                gain * (1 - kept) * (1 + trust * (sharp - blurred) / (blurred + ALBEDO_FLOOR));
            of_mean[component] = gain * kept;
        }
        for (int channel = AT_COLOR; channel < current->channel_count; channel++) {
            int treatment = channel < AT_PASSES ? channel - AT_COLOR
                                                : (int)current->passes[channel - AT_PASSES].treatment;
            float *pixel = image_floats(smooth, channel, y) + x;
            vstore(pixel, vload(pixel) * of_smooth[treatment] +
                              vload(image_floats(mean, channel, y) + x) * of_mean[treatment]);
        }
    }
}
