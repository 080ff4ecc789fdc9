#include "capture.h"

#include <math.h>

#include "base/memory.h"
#include "read.h"
#include "snapshot_vector.h"

// Brings a mean of short runs' brightness to 0.25. Of their roots, so that neither lamps nor a black sky sway
// it.
static float measure_exposure(const Inputs *inputs) {
    enum { RUNS = 512, LENGTH = 32 };
    Box window = inputs->window;
    double roots = 0, count = 0;
    for (int index = 0; index < RUNS; index++) {
        int length = min_int(LENGTH, window.width);
        Spot spot = survey_spot(index, window.width - length + 1, window.height);
        float values[3][RUN];
        SIMD(read_layer)(inputs, &inputs->color, (Span){spot.x, spot.y, length}, values);
        double sum = 0;
        for (int at = 0; at < 3 * length; at++)
            sum += fabsf(values[at % 3][at / 3]);
        if (sum > 0) {
            roots += cbrt(sum / (3 * length));
            count++;
        }
    }
    return count ? (float)fmin(fmax(0.25 / pow(roots / count, 3), 1e-30), 1e30) : 1;
}

static Snapshot *snapshot_new(const Inputs *inputs) {
    Snapshot *snapshot = NEW(Snapshot);
    *snapshot = (Snapshot){inputs->window,
                           AT_PASSES + inputs->pass_count,
                           NEW_ARRAY(StoredPass, inputs->pass_count),
                           .exposure = measure_exposure(inputs),
                           .has_depth = inputs->depth.part,
                           .has_albedo = inputs->albedo.part};
    snapshot->scale = exp2f(roundf(log2f(snapshot->exposure)));
    for (int index = 0; index < inputs->pass_count; index++)
        snapshot->passes[index] = (StoredPass){inputs->passes[index].name, inputs->passes[index].treatment};
    // Whole vectors of pixels, and of their channels, may be read and written at a row's end.
    int pixels = round_up(inputs->window.width, SIMD_MOST_LANES) + 2 * SNAPSHOT_BORDER + 2;
    snapshot->row_step = (ptrdiff_t)pixels * snapshot->channel_count;
    size_t rows = (size_t)inputs->window.height + 2 * (size_t)SNAPSHOT_BORDER;
    snapshot->size = (rows * (size_t)snapshot->row_step + SIMD_MOST_LANES) * sizeof(uint16_t);
    snapshot->storage = memory_allocate(snapshot->size);
    snapshot->pixels =
        (uint16_t *)snapshot->storage + SNAPSHOT_BORDER * (snapshot->row_step + snapshot->channel_count);
    return snapshot;
}

static void read_guides(const Inputs *inputs, Span span, float (*values)[RUN]) {
    float ids[RUN];
    SIMD(read_nearness)(inputs, span, values[AT_SURFACE]);
    SIMD(read_channel)(inputs, inputs->id.channels[0], span, ids);
    SIMD(read_normals)(inputs, span, values + AT_NORMAL);
    SIMD(read_layer)(inputs, &inputs->albedo, span, values + AT_ALBEDO);
    for (int x = 0; x < span.count; x += LANES) {
        // The golden ratio's share of 256 sets consecutive ids far apart.
        vfloat object = vfrom_int(id_digest(vload(ids + x)) * 159 & 255) / 256;
        vstore(values[AT_SURFACE] + x,
               vmax(vlog2(vload(values[AT_SURFACE] + x)), vsplat(SURFACE_OF_SKY)) +
                   (inputs->depth.part ? vkeep(vload(values[AT_SURFACE] + x) > 0, object) : object));
        for (int channel = AT_ALBEDO; channel < AT_COLOR; channel++) // Cycles' holds emission too
            vstore(values[channel] + x, vclamp(vload(values[channel] + x), 0, 1));
    }
}

static bool any_negative(const float *values, int count) {
    vfloat least = {0};
    for (int x = 0; x < count; x += LANES)
        least = vmin(least, vload(values + x));
    return vany(least < 0);
}

static void read_passes(const Inputs *inputs, Span span, float (*values)[RUN], StoredPass *stored) {
    for (int index = 0; index < inputs->pass_count; index++) {
        const PassChannel *pass = &inputs->passes[index];
        SIMD(read_mended)(inputs, pass->channel, span, values[index]);
        if (any_negative(values[index], span.count)) {
#pragma omp atomic write
            stored[index].has_negatives = true;
        }
        for (int x = 0; pass->tint >= 0 && x < span.count; x += LANES)
            vstore(values[index] + x, vload(values[index] + x) * vload(values[pass->tint] + x));
    }
}

// A pixel's last vector spills into the next pixel's first, so the last are stored first.
static void store_pixels(const Snapshot *snapshot, Span span, float (*values)[RUN]) {
    int groups = divide_up(snapshot->channel_count, LANES);
    for (int x = 0; x < span.count; x += LANES)
        for (int first = (groups - 1) * LANES; first >= 0; first -= LANES) {
            vfloat square[LANES];
            UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
                int channel = min_int(first + lane, snapshot->channel_count - 1);
                float scale = snapshot_holds_light(snapshot, channel) ? snapshot->scale : 1;
                square[lane] = vclamp(vload(values[channel] + x) * scale, -HALF_LARGEST, HALF_LARGEST);
            }
            transpose(square);
            UNROLLED_FOR (int lane = 0; lane < LANES; lane++)
                vstore_fitting_half(snapshot_pixel(snapshot, span.x + x + lane, span.y) + first,
                                    square[lane]);
        }
}

static void extend_row(const Snapshot *snapshot, int y) {
    size_t size = (size_t)snapshot->channel_count * sizeof(uint16_t);
    int width = snapshot->window.width, end = (int)(snapshot->row_step / snapshot->channel_count);
    for (int x = -SNAPSHOT_BORDER; x < 0; x++)
        memcpy(snapshot_pixel(snapshot, x, y), snapshot_pixel(snapshot, 0, y), size);
    for (int x = width; x < end - SNAPSHOT_BORDER; x++)
        memcpy(snapshot_pixel(snapshot, x, y), snapshot_pixel(snapshot, width - 1, y), size);
    const uint16_t *row = snapshot_pixel(snapshot, -SNAPSHOT_BORDER, y);
    for (int step = 1; step <= SNAPSHOT_BORDER; step++) {
        if (y == 0)
            memcpy(snapshot_pixel(snapshot, -SNAPSHOT_BORDER, -step), row, (size_t)end * size);
        if (y == snapshot->window.height - 1)
            memcpy(snapshot_pixel(snapshot, -SNAPSHOT_BORDER, y + step), row, (size_t)end * size);
    }
}

Snapshot *SIMD(snapshot_capture)(const Inputs *inputs, long *mended) {
    Snapshot *snapshot = snapshot_new(inputs);
    Box window = inputs->window;
    long count = 0;
    bool negative = false;
#pragma omp parallel reduction(+ : count) reduction(|| : negative) if (worth_threads(window))
    {
        float(*values)[RUN] = memory_allocate((size_t)snapshot->channel_count * sizeof *values);
#pragma omp for schedule(dynamic, 16)
        for (int y = 0; y < window.height; y++) {
            for (int x = 0; x < window.width; x += RUN) {
                Span span = {x, y, min_int(RUN, window.width - x)};
                read_guides(inputs, span, values);
                for (int index = 0; index < 4; index++) {
                    float *run = values[AT_COLOR + index];
                    count += SIMD(read_mended)(inputs, inputs->color.channels[index], span, run);
                    negative |= any_negative(run, span.count);
                    for (int at = 0; !inputs->color.channels[index] && at < span.count; at += LANES)
                        vstore(run + at, vsplat(1));
                }
                read_passes(inputs, span, values + AT_PASSES, snapshot->passes);
                store_pixels(snapshot, span, values);
            }
            extend_row(snapshot, y);
        }
        memory_free(values);
    }
    snapshot->has_negatives = negative;
    *mended = count;
    return snapshot;
}

VECTOR_INLINE vuint byte_of(vfloat value) {
    return (vuint)vto_int(vclamp(value + 0.5f, 0, 255));
}

Plane SIMD(snapshot_appearance)(const Snapshot *snapshot, float exposure) {
    Box window = snapshot->window;
    Plane plane = plane_new(window.width, window.height, 1);
    float gain = exposure / snapshot->scale;
#pragma omp parallel for if (worth_threads(window))
    for (int y = 0; y < window.height; y++)
        for (int x = 0; x < window.width; x += LANES) {
            vfloat own[AT_PASSES + LANES];
            UNROLLED_FOR (int first = 0; first < AT_ALPHA; first += LANES)
                snapshot_load(snapshot, x, y, first, own + first);
            const vfloat *color = own + AT_COLOR, *albedo = own + AT_ALBEDO, *normal = own + AT_NORMAL;
            // Uneven weights, so that a change of hue shows too, and differently in each.
            vfloat light = compress_roughly((0.4f * color[0] + 0.5f * color[1] + 0.1f * color[2]) * gain);
            vfloat tint = vsqrt(0.15f * albedo[0] + 0.6f * albedo[1] + 0.25f * albedo[2]);
            vuint word = byte_of(32 * light) | byte_of(255 * tint) << 8 |
                         byte_of(128 + 70 * normal[0] + 35 * normal[2]) << 16 |
                         byte_of(128 + 70 * normal[1] - 35 * normal[2]) << 24;
            vstore(plane_row(&plane, y) + x, (vfloat)word);
        }
    return plane;
}

Plane SIMD(nearness_capture)(const Inputs *inputs) {
    Box window = inputs->window;
    Plane plane = plane_new(window.width, window.height, 1);
#pragma omp parallel for if (worth_threads(window))
    for (int y = 0; y < window.height; y++)
        for (int x = 0; x < window.width; x += RUN)
            SIMD(read_nearness)
    (inputs, (Span){x, y, min_int(RUN, window.width - x)}, plane_row(&plane, y) + x);
    plane_extend_edges(&plane);
    return plane;
}
