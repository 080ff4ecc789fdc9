#include "denoise.h"

#include <limits.h>
#include <math.h>

#include "base/memory.h"
#include "base/threads.h"
#include "blend.h"
#include "convolve.h"
#include "describe.h"
#include "guard.h"
#include "release.h"
#include "smooth.h"
#include "stages.h"
#include "svgf/temporal/tile.h"

typedef struct {
    const Window *window;
    const Inputs *inputs;
    const Settings *settings;
    const Weights *weights;
    Debug debug;
    int passes;       // but for the last
    float strictness; // of the guard
    Chain chain;
    Convolution convolutions[MOST_STAGES];
    const Image *mean, *statistics, *contrast, *outputs;
} Filter;

static void note_debug_row(const Filter *filter, int y) {
    for (int x = 0; x < filter->debug.variance.width; x++) {
        // From the compressed colour's variance, through the slope of that curve.
        float slope = logf(2) * (fabsf(image_floats(filter->mean, AT_COLOR + 1, y)[x]) + 1.0f / 32) /
                      filter->window->current->exposure;
        plane_row(&filter->debug.variance, y)[x] =
            image_floats(filter->statistics, COLOR_VARIANCE, y)[x] / 3 * slope * slope;
        plane_row(&filter->debug.history, y)[x] = 1 / image_floats(filter->statistics, SQUARED_WEIGHTS, y)[x];
    }
}

static void let_go_of_rows(const Window *window, int y) {
    snapshot_let_go(window->current, y);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        for (int index = 0; index < window->counts[direction]; index++)
            snapshot_let_go(window->others[direction][index], y);
}

static void make_mean(const Stage *stage, void *context, int top, int bottom) {
    const Filter *filter = context;
    Tile tile = tile_new(filter->window);
    size_t blocks = (size_t)tile.count * sizeof(Blocks);
    float *comparisons = memory_allocate(COMPARISONS * blocks), *trust = memory_allocate(TRUSTS * blocks);
    float *seen = memory_allocate(blocks);
    for (int y = top; y < bottom; y += TILE)
        for (int x = 0; x < stage->width; x += TILE) {
            tile.x = x;
            tile.y = y;
            SIMD(tile_align)(filter->window, &tile);
            SIMD(tile_compare)(&tile, comparisons, seen);
            SIMD(tile_trust)(filter->weights, tile.count - 1, comparisons, seen, trust);
            SIMD(tile_average)(&tile, trust, filter->mean, filter->statistics);
        }
    memory_free(tile.planes);
    memory_free(comparisons);
    memory_free(trust);
    memory_free(seen);
    for (int y = top; y < min_int(bottom, filter->debug.variance.height); y++)
        note_debug_row(filter, y);
    let_go_of_rows(filter->window, bottom - TILE / 4);
}

static void make_descriptions(const Stage *stage, void *context, int top, int bottom) {
    const Filter *filter = context;
    SIMD(describe)
    (filter->mean, filter->statistics, filter->window->current->aliasing, window_has_one_seed(filter->window),
     stage->images, filter->contrast, top, bottom);
}

static void make_layer(const Stage *stage, void *context, int top, int bottom) {
    SIMD(convolve)(&((const Filter *)context)->convolutions[stage->index], stage->images, top, bottom);
}

static void make_start(const Stage *stage, void *context, int top, int bottom) {
    (void)stage;
    const Filter *filter = context;
    const Snapshot *current = filter->window->current;
    int last_pass = FIRST_PASS + filter->weights->passes * PASS_OUTPUTS;
    for (int y = top; y < bottom; y++) {
        if (!current->repeats_noise && current->aliasing == 0)
            SIMD(spare_clean_row)(filter->statistics, last_pass, y, filter->outputs);
        else if (!current->repeats_noise)
            SIMD(spare_steady_row)(filter->statistics, filter->contrast, last_pass, y, filter->outputs);
        SIMD(blend_own_row)(current, filter->outputs, y, filter->mean);
    }
}

static void make_pass(const Stage *stage, void *context, int top, int bottom) {
    const Filter *filter = context;
    const Snapshot *current = filter->window->current;
    const Settings *settings = filter->settings;
    bool last = stage->index == filter->passes;
    Pass pass = {filter->mean, filter->outputs,
                 stage->index, stage->needs[0].reach,
                 last,         settings->passes > last ? settings->strength * settings->strength : 0};
    if (last) {
        pass.index = filter->weights->passes;
        pass.strength = min_float(pass.strength, 1);
    }
    const Image *from = stage->index ? stage->needs[0].stage->images : filter->mean;
    // Rows that lie a tap apart follow each other, and so find two thirds of their input in the cache.
    int order[bottom - top], count = 0;
    for (int first = top; first < top + pass.spacing; first++)
        for (int y = first; y < bottom; y += pass.spacing)
            order[count++] = y;
    for (int index = 0; index < count; index++) {
        int y = order[index];
        SIMD(smooth_row)(&pass, from, stage->channels[0].first, stage->channels[0].end, y, stage->images);
        if (stage->index == filter->passes - 1)
            SIMD(restore_row)
        (current, filter->mean, filter->statistics, filter->outputs, filter->contrast, y, stage->images);
        if (last && filter->strictness > 0)
            SIMD(measure_change_row)(current, stage->images, y, &stage->images[1]);
        else if (last)
            SIMD(release_row)(current, filter->inputs, settings->antialias, stage->images, y);
    }
}

static void make_pooled_changes(const Stage *stage, void *context, int top, int bottom) {
    (void)context;
    for (int y = top; y < bottom; y++)
        SIMD(pool_change_row)(&stage->needs[0].stage->images[1], y, stage->images);
}

static void make_guarded(const Stage *stage, void *context, int top, int bottom) {
    const Filter *filter = context;
    const Snapshot *current = filter->window->current;
    const Image *result = stage->needs[0].stage->images, *changes = result + 1,
                *pooled = stage->needs[1].stage->images;
    for (int y = top; y < bottom; y++) {
        SIMD(guard_row)(current, filter->strictness, changes, pooled, y, result);
        SIMD(release_row)(current, filter->inputs, filter->settings->antialias, result, y);
    }
}

static Stage *add_layer(Filter *filter, Convolution convolution, Stage *input, Stage *coarse) {
    int shrink = convolution.reading == HALVED ? 2 : 1, index = filter->chain.count;
    convolution.input = input->images;
    convolution.coarse = coarse ? coarse->images : NULL;
    filter->convolutions[index] = convolution;
    int outputs = (convolution.then ? convolution.then : convolution.layer)->outputs;
    return chain_add(&filter->chain, (Stage){make_layer,
                                             index,
                                             input->width / shrink,
                                             input->height / shrink,
                                             input->shrink * shrink,
                                             1,
                                             {{input, 1}, {coarse, 1}},
                                             {{0, outputs, sizeof(uint16_t)}}});
}

static Stage *add_u_net(Filter *filter, Stage *descriptions) {
    const Weights *weights = filter->weights;
    Stage *levels[MOST_LEVELS] = {0}, *stage = descriptions, *coarse = NULL;
    for (int level = 0; level < weights->levels; level++) {
        stage = add_layer(filter, (Convolution){&weights->down[level], level ? HALVED : PACKED}, stage, NULL);
        if (level >= weights->doubled_from)
            stage = add_layer(filter, (Convolution){&weights->again[level], PLAIN}, stage, NULL);
        levels[level] = stage;
    }
    for (int level = weights->levels - 1; level > 0; level--)
        coarse = add_layer(filter, (Convolution){&weights->up[level], coarse ? JOINED : PLAIN}, levels[level],
                           coarse);
    return add_layer(filter, (Convolution){&weights->last, JOINED, .then = &weights->head}, levels[0],
                     coarse);
}

static void add_stages(Filter *filter) {
    const Snapshot *current = filter->window->current;
    Box window = current->window;
    int coarsest = 1 << (filter->weights->levels - 1),
        end = current->channel_count; // every level must halve evenly
    int width = round_up(window.width, coarsest), height = round_up(window.height, coarsest);
    Stage *mean = chain_add(&filter->chain,
                            (Stage){make_mean, 0, width, height, 1, TILE,
                                    .channels = {{0, end, sizeof(float)}, {0, STATISTICS, sizeof(float)}}});
    Stage *descriptions =
        chain_add(&filter->chain, (Stage){make_descriptions,
                                          0,
                                          width,
                                          height,
                                          1,
                                          1,
                                          {{mean, DESCRIPTION_REACH}},
                                          {{0, DESCRIPTIONS / 4, sizeof(uint32_t)}, {0, 1, sizeof(float)}}});
    Stage *outputs = add_u_net(filter, descriptions);
    filter->mean = &mean->images[0];
    filter->statistics = &mean->images[1];
    filter->contrast = &descriptions->images[1];
    filter->outputs = outputs->images;

    Stage *stage = chain_add(&filter->chain, (Stage){make_start,
                                                     0,
                                                     window.width,
                                                     window.height,
                                                     1,
                                                     1,
                                                     {{outputs}, {mean, CLEAN_REACH}, {descriptions}}});
    for (int index = 0; index <= filter->passes; index++) {
        bool last = index == filter->passes;
        int spacing = last ? 1 : filter->weights->spacings[index];
        stage = chain_add(&filter->chain,
                          (Stage){make_pass,
                                  index,
                                  window.width,
                                  window.height,
                                  1,
                                  1,
                                  {{stage, spacing}, {mean, spacing}, {outputs, spacing}, {descriptions}},
                                  {{last ? AT_COLOR : AT_ALBEDO, end, sizeof(float)}}});
    }
    if (filter->strictness == 0)
        return;
    stage->channels[1] = (StageChannels){0, 2, sizeof(float)};
    Stage *pooled = chain_add(&filter->chain, (Stage){make_pooled_changes,
                                                      0,
                                                      window.width,
                                                      window.height,
                                                      1,
                                                      1,
                                                      {{stage, 1}},
                                                      {{0, 2, sizeof(float)}}});
    chain_add(&filter->chain,
              (Stage){make_guarded, 0, window.width, window.height, 1, 1, {{stage}, {pooled, GUARD_REACH}}});
}

Debug learned_denoise(const Window *window, const Inputs *inputs, const Settings *settings) {
    double start = seconds_now();
    Weights *weights = weights_of(settings->preset, window->current->aliasing);
    Filter filter = {window, inputs, settings, weights,
                     .passes = clamp_int(settings->passes - 1, 1, weights->passes)};
    if (settings->debug)
        filter.debug = (Debug){plane_new(inputs->window.width, inputs->window.height, 0),
                               plane_new(inputs->window.width, inputs->window.height, 0)};
    filter.strictness = guard_strictness(window);
    add_stages(&filter);
    chain_run(&filter.chain, TILE, &filter);
    let_go_of_rows(window, INT_MAX);
    SIMD(release_finish)(window->current, inputs);
    weights_free(weights);
    step_done("filter", &start);
    return filter.debug;
}

int learned_band(void) {
    return TILE * threads_count();
}
