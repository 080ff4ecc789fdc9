// svgf's own kernels, and their gradients, for kernels.py. PyTorch takes four times as long over these steps.
// Every picture is [channel][sample][row][column].
#include "svgf/learned/describe.h"
#include "svgf/learned/tap_weights.h"
#include "svgf/temporal/frame_weight.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes" // only Python calls these

typedef struct {
    int samples, height, width, frames;
    const int *distances; // [frame]
    const float *facts;   // [sample]: aliasing, and one seed
    float *tiles;         // room for all of them
} Batch;

static Image image_of(const Batch *batch, const void *values, int first_channel, int sample) {
    ptrdiff_t area = (ptrdiff_t)batch->width * batch->height, step = area * batch->samples;
    return (Image){batch->width,
                   batch->height,
                   batch->width,
                   step,
                   sample * area - first_channel * step,
                   .values = (void *)values};
}

static int tiles_in_sample(const Batch *batch) {
    return batch->width / TILE * (batch->height / TILE);
}

static Tile tile_of(const Batch *batch, int index) {
    static Tile tile = {.channel_count = AT_PASSES};
    if (!tile.count)
        tile_make_blurs(&tile);
    int within = index % tiles_in_sample(batch), across = batch->width / TILE;
    const float *facts = batch->facts + (ptrdiff_t)2 * (index / tiles_in_sample(batch));
    tile.x = within % across * TILE;
    tile.y = within / across * TILE;
    tile.count = batch->frames;
    tile.aliasing = facts[0];
    tile.one_seed = facts[1];
    memcpy(tile.distances, batch->distances, (size_t)batch->frames * sizeof(int));
    tile.planes = batch->tiles + (ptrdiff_t)index * tile.count * (ALIGNED + AT_PASSES) * TILE_STEP;
    return tile;
}

// Takes one sample from a window of halves, [frame][plane from BETWEEN on][row][column], and compares its
// frames. `frames` says which of the window's to take, and is negative for none; `gains` is [frame][plane].
void compare(const Batch *batch, int sample, const uint16_t *window, long plane_step, long row_step,
             const int *frames, const float *gains, float *comparisons, float *seen) {
    enum { PLANES = ALIGNED + AT_PASSES - BETWEEN };
    for (int index = sample * tiles_in_sample(batch); index < (sample + 1) * tiles_in_sample(batch);
         index++) {
        Tile tile = tile_of(batch, index);
        for (int frame = 0; frame < tile.count; frame++)
            for (int plane = 0; plane < PLANES; plane++) {
                const uint16_t *from = window + (max_int(frames[frame], 0) * PLANES + plane) * plane_step +
                                       tile.y * row_step + tile.x;
                float gain =
                    frames[frame] < 0 && BETWEEN + plane == INSIDE ? 0 : gains[frame * PLANES + plane];
                for (int at = 0; at < TILE * TILE; at += LANES)
                    vstore(tile_plane(&tile, frame, BETWEEN + plane) + at,
                           vload_half(from + at / TILE * row_step + at % TILE) * gain);
            }
        ptrdiff_t blocks = (ptrdiff_t)index * (tile.count - 1) * BLOCK_COUNT;
        SIMD(tile_compare)(&tile, comparisons + blocks * COMPARISONS, seen + blocks);
    }
}

static ptrdiff_t trust_of(const Batch *batch, int tile) {
    return (ptrdiff_t)tile * (batch->frames - 1) * TRUSTS * BLOCK_COUNT;
}

// Also gives the frame itself, from its albedo on.
void average(const Batch *batch, const float *trust, float *means, float *owns, uint32_t *descriptions,
             float *contrasts, float *spare) {
    for (int sample = 0; sample < batch->samples; sample++) {
        Image mean = image_of(batch, means, 0, sample), statistics = image_of(batch, spare, 0, sample);
        Image own = image_of(batch, owns, AT_ALBEDO, sample),
              described = image_of(batch, descriptions, 0, sample);
        Image contrast = image_of(batch, contrasts, 0, sample);
        Tile tile = {0};
        for (int index = sample * tiles_in_sample(batch); index < (sample + 1) * tiles_in_sample(batch);
             index++) {
            tile = tile_of(batch, index);
            SIMD(tile_average)(&tile, trust + trust_of(batch, index), &mean, &statistics);
            for (int channel = AT_ALBEDO; channel < AT_PASSES; channel++)
                for (ptrdiff_t y = 0; y < TILE; y++)
                    memcpy(image_floats(&own, channel, tile.y + (int)y) + tile.x,
                           tile_plane(&tile, 0, ALIGNED + channel) + y * TILE, TILE * sizeof(float));
        }
        SIMD(describe)
        (&mean, &statistics, tile.aliasing, tile.one_seed != 0, &described, &contrast, 0, batch->height);
    }
}

VECTOR_INLINE void add_to(float *sum, vfloat value) {
    vstore(sum, vload(sum) + value);
}

// The gradient of a small penalty on huge outputs. Where a weight has saturated, nothing else holds them
// back.
VECTOR_INLINE vfloat restraint(vfloat output) {
    return (output - vclamp(output, -12, 10)) * 2e-9f;
}

static void average_vector_gradient(const Tile *tile, const float *trust, const Image *mean,
                                    const Image *pull, int x, int y, float *gradient) {
    vfloat weights[2 * MOST_REACH + 1], costs[2 * MOST_REACH + 1][DIFFERENCES], total = vsplat(1);
    for (int frame = 1; frame < tile->count; frame++)
        total += weights[frame] = frame_weight(tile, trust, frame, x, y, costs[frame]);
    for (int frame = 1; frame < tile->count; frame++) {
        vfloat logit = {0};
        for (int channel = AT_ALBEDO; channel < AT_PASSES; channel++)
            logit += vload(image_floats(pull, channel, tile->y + y) + tile->x + x) *
                     (vload(tile_plane(tile, frame, ALIGNED + channel) + y * TILE + x) -
                      vload(image_floats(mean, channel, tile->y + y) + tile->x + x));
        logit *= weights[frame] * (1 - weights[frame] / GREATEST_FRAME_WEIGHT) / total;
        float *blocks =
            gradient + (frame - 1) * TRUSTS * BLOCK_COUNT + y / 2 * BLOCKS + x / (2 * LANES) * LANES;
        for (int index = 0; index < TRUSTS; index++) {
            vfloat value = index ? -logit * costs[frame][index - 1] : logit, zero = {0};
            add_to(blocks + index * BLOCK_COUNT, x % (2 * LANES) ? veven(zero, value) + vodd(zero, value)
                                                                 : veven(value, zero) + vodd(value, zero));
        }
    }
}

// Adds to `gradient`.
void average_gradient(const Batch *batch, const float *trust, const float *means, const float *pulls,
                      float *gradient) {
    for (int index = 0; index < batch->samples * tiles_in_sample(batch); index++) {
        Tile tile = tile_of(batch, index);
        Image mean = image_of(batch, means, 0, index / tiles_in_sample(batch));
        Image pull = image_of(batch, pulls, 0, index / tiles_in_sample(batch));
        for (int at = 0; at < TILE * TILE; at += LANES)
            average_vector_gradient(&tile, trust + trust_of(batch, index), &mean, &pull, at % TILE, at / TILE,
                                    gradient + trust_of(batch, index));
    }
}

typedef struct {
    const float *means;
    const uint16_t *outputs;
    int index, spacing, last;
} BatchPass;

static int first_smoothed(const BatchPass *given) {
    return given->last ? AT_COLOR : AT_ALBEDO;
}

void smooth(const Batch *batch, const BatchPass *given, const float *source, float *result) {
    for (int sample = 0, first = first_smoothed(given); sample < batch->samples; sample++) {
        Image mean = image_of(batch, given->means, 0, sample),
              outputs = image_of(batch, given->outputs, 0, sample);
        Image from = image_of(batch, source, first, sample), to = image_of(batch, result, first, sample);
        Pass pass = {&mean, &outputs, given->index, given->spacing, given->last, 1};
        for (int y = 0; y < batch->height; y++)
            SIMD(smooth_row)(&pass, &from, first, AT_PASSES, y, &to);
    }
}

typedef struct {
    Image from, to, pull, from_gradient, outputs_gradient;
} PassImages;

// The slope of compress_roughly.
VECTOR_INLINE vfloat compress_slope(vfloat light) {
    return vcopysign(1 / (vfloat)((vint)(vabs(light) + 1.0f / 32) & 0x7f800000), light);
}

// The albedo and normal count as constants where they guide.
VECTOR_INLINE void smooth_vector_gradient(const Pass *pass, const PassImages *images, int first, int x,
                                          int y) {
    Middle middle = middle_at(pass, &images->from, x, y);
    vfloat weights[TAPS], total = vsplat(1), gradients[PASS_OUTPUTS] = {0}, own_guide[3] = {0},
                          own_color[3] = {0};
    vfloat pulls[AT_PASSES], bases[AT_PASSES], likenesses[TAPS], costs[TAPS][GUIDE_KINDS], steps[TAPS][3],
        color_steps[TAPS][3];
    for (int channel = first; channel < AT_PASSES; channel++) {
        pulls[channel] = vload(image_floats(&images->pull, channel, y) + x);
        bases[channel] = vload(image_floats(pass->last ? &images->from : &images->to, channel, y) + x);
    }
    UNROLLED_FOR (int tap = 0; tap < TAPS; tap++) {
        Offset offset = tap_offset(pass, tap, y, images->to.height);
        vfloat guides[GUIDE_KINDS][3];
        guides_at(pass, &images->from, guide_row(pass, &images->from, offset, y), x, guides);
        likenesses[tap] = vkeep(tap_inside(offset, x, images->to.width),
                                grow(tap_logit(pass, &middle, tap, guides, costs[tap])));
        total += weights[tap] = pass->last ? likenesses[tap] * middle.logits[tap / 2] / 8 : likenesses[tap];
        UNROLLED_FOR (int component = 0; component < 3; component++) {
            steps[tap][component] = guides[3][component] - middle.guides[3][component];
            color_steps[tap][component] = guides[0][component] - middle.guides[0][component];
        }
    }
    vfloat unit = pass->last ? vsplat(1) : 1 / total;
    UNROLLED_FOR (int tap = 0; tap < TAPS; tap++) {
        Offset offset = tap_offset(pass, tap, y, images->to.height);
        int column = x + offset.right, row = y + offset.down;
        vfloat by_weight = {0}, values[AT_PASSES], by_value[AT_PASSES];
        UNROLLED_FOR (int channel = first; channel < AT_PASSES; channel++) {
            values[channel] = vload(image_floats(&images->from, channel, row) + column);
            by_weight += unit * pulls[channel] * (values[channel] - bases[channel]);
            by_value[channel] = unit * weights[tap] * pulls[channel];
        }
        vfloat by_logit = by_weight * weights[tap];
        gradients[tap / 2] += pass->last ? by_weight * likenesses[tap] / 8 : by_logit;
        UNROLLED_FOR (int kind = 0; kind < GUIDE_KINDS; kind++)
            gradients[TAP_PAIRS + kind] -= by_logit * costs[tap][kind];
        UNROLLED_FOR (int component = 0; component < 3; component++) {
            vfloat by_guide = 2 * by_logit * middle.prices[3] * steps[tap][component];
            add_to(image_floats(&images->outputs_gradient, LEARNED_GUIDE + component, row) + column,
                   -by_guide);
            own_guide[component] += by_guide;
            vfloat by_color = 2 * by_logit * middle.prices[0] * color_steps[tap][component];
            by_value[AT_COLOR + component] -= by_color * compress_slope(values[AT_COLOR + component]);
            own_color[component] += by_color;
        }
        UNROLLED_FOR (int channel = first; channel < AT_PASSES; channel++)
            add_to(image_floats(&images->from_gradient, channel, row) + column, by_value[channel]);
    }
    for (int channel = first; channel < AT_PASSES; channel++)
        add_to(image_floats(&images->from_gradient, channel, y) + x,
               pulls[channel] * (1 - unit * (total - 1)));
    for (int component = 0; component < 3; component++) {
        add_to(image_floats(&images->outputs_gradient, LEARNED_GUIDE + component, y) + x,
               own_guide[component]);
        add_to(image_floats(&images->from_gradient, AT_COLOR + component, y) + x,
               own_color[component] *
                   compress_slope(vload(image_floats(&images->from, AT_COLOR + component, y) + x)));
    }
    for (int index = 0, output = FIRST_PASS + pass->index * PASS_OUTPUTS; index < PASS_OUTPUTS;
         index++, output++)
        vstore(image_floats(&images->outputs_gradient, output, y) + x,
               gradients[index] + restraint(vload_half(image_halves(pass->outputs, output, y) + x)));
}

// Adds to both gradients.
void smooth_gradient(const Batch *batch, const BatchPass *given, const float *source, const float *result,
                     const float *pulls, float *source_gradient, float *outputs_gradient) {
    for (int sample = 0, first = first_smoothed(given); sample < batch->samples; sample++) {
        Image mean = image_of(batch, given->means, 0, sample),
              outputs = image_of(batch, given->outputs, 0, sample);
        PassImages images = {image_of(batch, source, first, sample), image_of(batch, result, first, sample),
                             image_of(batch, pulls, first, sample),
                             image_of(batch, source_gradient, first, sample),
                             image_of(batch, outputs_gradient, 0, sample)};
        Pass pass = {&mean, &outputs, given->index, given->spacing, given->last, 1};
        for (int y = 0; y < batch->height; y++)
            for (int x = 0; x < batch->width; x += LANES)
                if (pass.last)
                    smooth_vector_gradient(&pass, &images, AT_COLOR, x, y);
                else
                    smooth_vector_gradient(&pass, &images, AT_ALBEDO, x, y);
    }
}
