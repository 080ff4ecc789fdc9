#include "release.h"

#include "base/memory.h"
#include "kernels/convert.h"
#include "renderers/aov_sums.h"
#include "svgf/read.h"
#include "svgf/snapshot_vector.h"

// Undoes the exposure, and what overshot the bounds. A change within a half's precision is none, so clean
// pixels keep their exact values; and light that was too bright for a half, and was not found to be noise,
// gets its true brightness back. `channel` is NULL where the values are not that channel's own.
static void settle(const Snapshot *current, const Inputs *inputs, int index, const Channel *channel,
                   Span span, const float bounds[2], float *result) {
    float original[RUN];
    SIMD(read_channel)(inputs, channel, span, original);
    bool light = snapshot_holds_light(current, index);
    float unit = light ? 1 / current->exposure : 1, stored_unit = light ? 1 / current->scale : 1;
    float largest = HALF_LARGEST * stored_unit, smallest = 0x1p-24f * stored_unit;
    for (int x = 0; x < span.count; x += LANES) {
        vfloat before = vload(original + x), after = vclamp(vload(result + x) * unit, bounds[0], bounds[1]);
        before = vkeep(vis_finite(before), before);
        after =
            vselect(vabs(after) > largest / 4, after * vmax(vabs(before) * (1 / largest), vsplat(1)), after);
        vstore(result + x,
               vselect(vabs(after - before) <= vabs(before) * 0x1p-10f + smallest, before, after));
    }
}

// A pass may lie in a part whose window is not the colour's.
static void write_span(const Inputs *inputs, const Channel *channel, Span span, const float *values) {
    Box run = {inputs->window.x + span.x, inputs->window.y + span.y, span.count, 1};
    Box kept = box_intersection(run, channel->window);
    if (!box_is_empty(kept))
        channel_write_row(channel, kept.x, kept.y, kept.width, values + (kept.x - run.x));
}

static void release_span(const Snapshot *current, const Inputs *inputs, bool with_alpha, const Image *result,
                         Span span) {
    static const float any[] = {-__builtin_inff(), __builtin_inff()}, positive[] = {0, __builtin_inff()},
                       share[] = {0, 1};
    Channel *const *color = inputs->color.channels;
    int components = with_alpha && color[3] ? 4 : 3;
    for (int index = 0; index < components; index++)
        settle(current, inputs, AT_COLOR + index, color[index], span,
               index == 3               ? share
               : current->has_negatives ? any
                                        : positive,
               image_floats(result, AT_COLOR + index, span.y) + span.x);
    for (int index = 0; index < inputs->pass_count; index++) {
        const PassChannel *pass = &inputs->passes[index];
        float *values = image_floats(result, AT_PASSES + index, span.y) + span.x;
        bool adds_up = pass->treatment <= AS_BLUE;
        settle(current, inputs, AT_PASSES + index, pass->tint < 0 ? pass->channel : NULL, span,
               adds_up || current->passes[index].has_negatives ? any : positive, values);
        if (pass->tint >= 0)
            lobe_divide_row(values, image_floats(result, AT_PASSES + pass->tint, span.y) + span.x,
                            span.count);
    }
    // Only now, since a grey picture's three components are one channel.
    for (int index = 0; index < components; index++)
        write_span(inputs, color[index], span, image_floats(result, AT_COLOR + index, span.y) + span.x);
    for (int index = 0; index < inputs->pass_count; index++)
        write_span(inputs, inputs->passes[index].channel, span,
                   image_floats(result, AT_PASSES + index, span.y) + span.x);
}

void SIMD(release_row)(const Snapshot *current, const Inputs *inputs, bool with_alpha, const Image *result,
                       int y) {
    for (int x = 0; x < inputs->window.width; x += RUN)
        release_span(current, inputs, with_alpha, result,
                     (Span){x, y, min_int(RUN, inputs->window.width - x)});
}

void SIMD(release_finish)(const Snapshot *current, const Inputs *inputs) {
    bool *is_signed = NEW_ARRAY(bool, inputs->aovs.count);
    Box window = inputs->window;
    for (int index = 0; index < inputs->pass_count; index++) {
        is_signed[inputs->passes[index].aov] |= current->passes[index].has_negatives;
        window = box_intersection(window, inputs->passes[index].channel->window);
    }
    if (!box_is_empty(window))
        aovs_lift_negatives(&inputs->aovs, is_signed, window);
    memory_free(is_signed);
}
