// Makes a deep pixel tidy. OpenEXR's rules for splitting and merging amount to this: a volume absorbs and
// emits evenly, and where volumes overlap both rates add. So one sweep with running sums does for any
// overlap, where splitting every sample at every other would take the square of their number.
#include "deep/samples.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { FEW_SAMPLES = 24 };

// Optical depth and emitted light: of a whole sample, or for each unit of depth.
typedef struct {
    double absorbed, emitted[4];
} Medium;

static void add_medium(Medium *sum, const DeepSample *sample, double scale) {
    double absorbed = -log1pf(-sample->alpha), gain = sample->alpha > 0 ? absorbed / sample->alpha : 1;
    sum->absorbed += absorbed * scale;
    for (int slot = 0; slot < 4; slot++)
        sum->emitted[slot] += sample->values[slot] * gain * scale;
}

static void set_from_medium(DeepSample *sample, const Medium *medium, double thickness) {
    float absorbed = max_float((float)(medium->absorbed * thickness), 0);
    sample->alpha = -expm1f(-absorbed);
    double gain = thickness * (absorbed > 0 ? sample->alpha / absorbed : 1);
    for (int slot = 0; slot < 4; slot++)
        sample->values[slot] = (float)(medium->emitted[slot] * gain);
}

DeepSample deep_thinned(const DeepSample *volume, float fraction) {
    DeepSample piece = *volume;
    if (volume->alpha < 1) {
        Medium medium = {0};
        add_medium(&medium, volume, 1);
        set_from_medium(&piece, &medium, fraction);
    }
    return piece;
}

static int compare_fronts(const void *first, const void *second) {
    const DeepSample *a = first, *b = second;
    return deep_comes_before(a, b)   ? -1
           : deep_comes_before(b, a) ? 1
                                     : (a->source > b->source) - (a->source < b->source);
}

static int compare_backs(const void *first, const void *second) {
    const DeepSample *a = *(const DeepSample *const *)first, *b = *(const DeepSample *const *)second;
    return a->back != b->back ? (a->back > b->back ? 1 : -1) : (a > b) - (a < b);
}

void deep_sort(DeepPixel pixel) {
    if (pixel.count > FEW_SAMPLES) {
        qsort(pixel.samples, (size_t)pixel.count, sizeof(DeepSample), compare_fronts);
        return;
    }
    for (int placed = 1; placed < pixel.count; placed++) {
        DeepSample sample = pixel.samples[placed];
        int place = placed;
        for (; place > 0 && deep_comes_before(&sample, &pixel.samples[place - 1]); place--)
            pixel.samples[place] = pixel.samples[place - 1];
        pixel.samples[place] = sample;
    }
}

// Opaque samples in the same place share it, and hide any others there.
static DeepSample merged_point(const DeepSample *samples, int count) {
    DeepSample point = samples[0];
    Medium clear = {0};
    float opaque[4] = {0}, opaque_count = 0;
    for (const DeepSample *sample = samples; count > 1 && sample < samples + count; sample++) {
        point = sample->alpha > point.alpha ? *sample : point;
        if (sample->alpha < 1) {
            add_medium(&clear, sample, 1);
            continue;
        }
        opaque_count++;
        for (int slot = 0; slot < 4; slot++)
            opaque[slot] += sample->values[slot];
    }
    if (count > 1 && opaque_count == 0)
        set_from_medium(&point, &clear, 1);
    for (int slot = 0; opaque_count > 0 && slot < 4; slot++)
        point.values[slot] = opaque[slot] / opaque_count;
    point.back = point.front;
    point.back_radius = point.radius;
    return point;
}

static bool is_volume(const DeepSample *sample) {
    return sample->back > sample->front;
}

// An opaque volume is all at its front, just behind any points there.
static bool is_fog(const DeepSample *sample) {
    return is_volume(sample) && sample->alpha < 1;
}

typedef struct {
    DeepPixel tidy;
    Medium fog;
    int volumes_entered;
    DeepSample start; // the depth and radius that the sweep has reached, and a volume that is there
} Sweep;

static void advance(Sweep *sweep, float depth, float radius) {
    if (sweep->volumes_entered && depth > sweep->start.front) {
        DeepSample *piece = &sweep->tidy.samples[sweep->tidy.count++];
        *piece = (DeepSample){sweep->start.front, depth, sweep->start.radius, radius,
                              .source = sweep->start.source};
        set_from_medium(piece, &sweep->fog, (double)depth - sweep->start.front);
    }
    sweep->start.front = depth;
    sweep->start.radius = radius;
}

static void cross(Sweep *sweep, const DeepSample *volume, int way) {
    add_medium(&sweep->fog, volume, way / ((double)volume->back - volume->front));
    sweep->volumes_entered += way;
    if (way > 0)
        sweep->start.source = volume->source;
    if (!sweep->volumes_entered)
        sweep->fog = (Medium){0}; // or rounding would linger
}

// Takes the samples that start at one depth, which are sorted with points first. Returns how many there were.
static int enter(Sweep *sweep, DeepSample *samples, int count) {
    int points = 0, solid = 0, end = 0;
    advance(sweep, samples->front, samples->radius);
    for (; end < count && samples[end].front == samples->front; end++)
        if (is_fog(&samples[end]))
            cross(sweep, &samples[end], 1);
        else if (is_volume(&samples[end]))
            sweep->tidy.samples[sweep->tidy.count + 1 + solid++] = samples[end];
        else
            points++;
    const DeepSample *solids = sweep->tidy.samples + sweep->tidy.count + 1;
    if (points)
        sweep->tidy.samples[sweep->tidy.count++] = merged_point(samples, points);
    if (solid)
        sweep->tidy.samples[sweep->tidy.count++] = merged_point(solids, solid);
    return end;
}

DeepPixel deep_tidy_messy(DeepPixel pixel, DeepScratch *scratch) {
    deep_sort(pixel);
    scratch->tidy = memory_resize(scratch->tidy, sizeof(DeepSample) * (2 * (size_t)pixel.count + 1));
    scratch->volumes = memory_resize((void *)scratch->volumes, sizeof(DeepSample *) * (size_t)pixel.count);
    int volume_count = 0;
    for (int index = 0; index < pixel.count; index++)
        if (is_fog(&pixel.samples[index]))
            scratch->volumes[volume_count++] = &pixel.samples[index];
    if (volume_count > 1)
        qsort((void *)scratch->volumes, (size_t)volume_count, sizeof(DeepSample *), compare_backs);
    Sweep sweep = {{scratch->tidy}};
    for (int entered = 0, left = 0; entered < pixel.count || left < volume_count;) {
        const DeepSample *ending = left < volume_count ? scratch->volumes[left] : NULL;
        if (ending && (entered == pixel.count || ending->back <= pixel.samples[entered].front)) {
            advance(&sweep, ending->back, ending->back_radius);
            cross(&sweep, ending, -1);
            left++;
        } else {
            entered += enter(&sweep, pixel.samples + entered, pixel.count - entered);
        }
    }
    return sweep.tidy;
}

void deep_scratch_free(DeepScratch *scratch) {
    memory_free(scratch->tidy);
    memory_free((void *)scratch->volumes);
    *scratch = (DeepScratch){0};
}
