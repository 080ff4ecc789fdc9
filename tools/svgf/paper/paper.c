#include "paper.h"

static void layer_history_free(LayerHistory *history) {
    planes_free(history->light, 3);
    planes_free(history->moments, 2);
    plane_free(&history->length);
}

static void gbuffer_free(GBuffer *gbuffer) {
    if (!gbuffer)
        return;
    plane_free(&gbuffer->nearness);
    plane_free(&gbuffer->surface);
    plane_free(&gbuffer->albedo);
    for (int layer = 0; layer < gbuffer->layer_count; layer++) {
        plane_free(&gbuffer->layers[layer].color);
        plane_free(&gbuffer->layers[layer].albedo);
    }
    plane_free(&gbuffer->emission);
    planes_free(gbuffer->position, 3);
    memory_free(gbuffer);
}

void history_free(History *history) {
    gbuffer_free(history->gbuffer);
    for (int layer = 0; layer < MOST_LAYERS; layer++)
        layer_history_free(&history->layers[layer]);
    planes_free(history->antialiased, 4);
}

static void share_planes(Plane *to, const Plane *from, int count) {
    planes_free(to, count);
    for (int index = 0; index < count; index++)
        to[index] = plane_shared(from[index]);
}

static void denoise_layer(const FramePair *pair, int layer, const Settings *settings, LayerHistory *history,
                          Plane color[3], Debug *debug) {
    const GBuffer *current = pair->current;
    LayerHistory after = {.length = gbuffer_plane(current)};
    gbuffer_planes(current, after.light, 3);
    gbuffer_planes(current, after.moments, 2);
    SIMD(paper_accumulate)(pair, layer, &settings->paper, history, &after);
    layer_history_free(history);
    *history = after;

    Light light = {.variance = gbuffer_plane(current)};
    share_planes(light.rgb, history->light, 3);
    SIMD(paper_variance)(current, &settings->paper, history, &light.variance);
    if (settings->debug) {
        SIMD(light_add_variance)(current, layer, &light, &debug->variance);
        share_planes(&debug->history, &history->length, 1);
    }
    for (int level = 0; level < settings->passes; level++) {
        Light smoothed = light_new(current);
        SIMD(paper_smooth)(current, &settings->paper, level, &light, &smoothed);
        light_free(&light);
        light = smoothed;
        if (level + 1 == settings->paper.feedback_pass)
            share_planes(history->light, light.rgb, 3);
    }
    SIMD(light_modulate)(current, layer, &light, color);
    light_free(&light);
}

static void antialias(const FramePair *pair, const Settings *settings, History *history, Plane result[4]) {
    for (int index = 0; index < 4; index++) {
        Plane *color = &result[index], *before = &history->antialiased[index];
        if (pair->earlier && color->pixels && before->pixels) {
            Plane after = gbuffer_plane(pair->current);
            SIMD(paper_antialias)(pair, settings->paper.antialias_blend, before, color, &after);
            plane_free(color);
            *color = after;
        }
        share_planes(before, color, 1);
    }
}

Debug paper_denoise(const Snapshot *snapshot, const Inputs *inputs, const Settings *settings,
                    History *history) {
    GBuffer *current = SIMD(gbuffer_capture)(inputs);
    current->repeats_noise = snapshot->repeats_noise;
    FramePair pair = {current, history->gbuffer, &snapshot->motion[BACKWARD]};
    if (!pair.motion->pixels || pair.earlier->layer_count != current->layer_count)
        pair.earlier = NULL;
    Plane result[4] = {[3] = SIMD(alpha_capture)(inputs, current)};
    Debug debug = {0};
    for (int layer = 0; layer < current->layer_count; layer++)
        denoise_layer(&pair, layer, settings, &history->layers[layer], result, &debug);
    if (settings->antialias)
        antialias(&pair, settings, history, result);
    SIMD(gbuffer_release)(inputs, current, result);
    planes_free(result, 4);
    gbuffer_free(history->gbuffer);
    history->gbuffer = current;
    return debug;
}
