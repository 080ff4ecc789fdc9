#include "pixel.h"

#include <math.h>

#include "defocus/silhouettes.h"

enum { MOST_PIECES = 8 }; // of one volume

#define SOLID 0.004f // less transmittance than this is the rounding of alphas, and no window on emptiness
#define LEAST_ALPHA 1e-6f // of a layer that only adds light, which needs some coverage to be found

// Samples this close in radius are one layer.
static float tolerance(float radius) {
    return 0.3f + 0.1f * fabsf(radius);
}

typedef struct {
    PixelLayer *layers;
    int count;
    float first_radius; // of the samples in the last layer
} Joiner;

static inline void add_sample(Joiner *joiner, const DeepSample *sample, float radius) {
    PixelLayer *last = &joiner->layers[max_int(joiner->count - 1, 0)];
    float alpha = max_float(sample->alpha, LEAST_ALPHA);
    // A pixel that is running out of layers spreads those that are left.
    float spread =
        joiner->count > MOST_PIXEL_LAYERS / 2 ? (float)joiner->count - 0.5f * MOST_PIXEL_LAYERS : 1;
    if (!joiner->count || (fabsf(radius - joiner->first_radius) > spread * tolerance(radius) &&
                           joiner->count < MOST_PIXEL_LAYERS - 1)) {
        joiner->layers[joiner->count] =
            (PixelLayer){radius,
                         joiner->count ? last->transmittance * (1 - last->alpha) : 1,
                         alpha,
                         {sample->values[0], sample->values[1], sample->values[2], sample->values[3]}};
        *joiner = (Joiner){joiner->layers, joiner->count + 1, radius};
        return;
    }
    float clear = 1 - last->alpha;
    for (int slot = 0; slot < 4; slot++)
        last->values[slot] += clear * sample->values[slot];
    last->alpha += clear * alpha;
    last->radius = mix_float(last->radius, radius, clear * alpha / last->alpha);
}

// A lens's radius is linear in inverse depth.
static void add_volume(Joiner *joiner, const DeepSample *volume) {
    float change = volume->back_radius - volume->radius;
    float steps = fabsf(change) / tolerance(min_float(fabsf(volume->radius), fabsf(volume->back_radius)));
    int count = volume->alpha < 1 ? (int)clamp_float(steps + 1, 1, MOST_PIECES) : 1;
    DeepSample piece = count > 1 ? deep_thinned(volume, 1 / (float)count) : *volume;
    float ratio = volume->front > 0 ? volume->front / volume->back : DEEP_NEAREST_FRONT;
    for (int index = 0; index < count; index++) {
        float along = volume->alpha < 1 ? ((float)index + 0.5f) / (float)count : 0;
        add_sample(joiner, &piece, volume->radius + change * along / mix_float(ratio + 1e-30f, 1, along));
    }
}

int pixel_layers(DeepPixel pixel, PixelLayer layers[MOST_PIXEL_LAYERS]) {
    Joiner joiner = {layers};
    for (const DeepSample *sample = pixel.samples; pixel.count && sample < pixel.samples + pixel.count;
         sample++) {
        if (sample->back > sample->front)
            add_volume(&joiner, sample);
        else
            add_sample(&joiner, sample, sample->radius);
    }
    float clear = 1; // since the last solid stretch
    for (int index = 0; index < joiner.count; index++) {
        layers[index].radius = hair_radius(layers[index].radius);
        clear = (clear < SOLID ? 1 : clear) * (1 - layers[index].alpha);
    }
    if (clear < SOLID) {
        layers[joiner.count - 1].alpha = 1;
        return joiner.count;
    }
    const PixelLayer *last = joiner.count ? &layers[joiner.count - 1] : &(PixelLayer){.transmittance = 1};
    layers[joiner.count] = (PixelLayer){INFINITY, last->transmittance * (1 - last->alpha), 1};
    return joiner.count + 1;
}
