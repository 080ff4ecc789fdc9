#include "deep_radius.h"

#include "base/memory.h"
#include "deep/samples.h"
#include "kernels/convert.h"

// Up to SPAN samples of one row.
typedef struct {
    const Part *part;
    const uint32_t *starts; // of the row
    int y, first_pixel, count;
    uint32_t first;
} Run;

static bool has_samples(const Run *run, const Channel *channel) {
    return channel->samples && part_find_channel(run->part, channel->name) == channel;
}

// Gives each sample the value of its pixel, from a row that starts at the part's left edge.
static void spread(const Run *run, const float *pixels, float *values) {
    for (int index = 0, x = run->first_pixel; index < run->count; index++) {
        while (run->starts[x + 1] <= run->first + (uint32_t)index)
            x++;
        values[index] = pixels[x];
    }
}

static void read_run(const Run *run, const Channel *channel, float *row, float *values) {
    if (has_samples(run, channel)) {
        SIMD(floats_from_stored)(channel_sample(channel, run->first), channel->type, values, run->count);
    } else {
        channel_read_row(channel, run->part->deep.window.x, run->y, run->part->deep.window.width, 0, row);
        spread(run, row, values);
    }
}

// A matte is premultiplied like colour, so it is divided by alpha.
static void read_matte(const Run *run, const Channel *matte, float *row, float *values) {
    const Channel *alpha =
        has_samples(run, matte) && matte->type != PIXEL_UINT ? deep_alpha_of(run->part, matte) : NULL;
    float alphas[SPAN];
    read_run(run, matte, row, values);
    if (!alpha)
        return;
    read_run(run, alpha, row, alphas);
    for (int index = 0; index < run->count; index++)
        values[index] = alphas[index] > 0 ? values[index] / alphas[index] : 0;
}

// In place, from stored depth. Kernels take samples for pixels of a row, so they are given planar depth.
static void to_inverse(const Run *run, const DepthEncoding *encoding, float *row, float *values) {
    DepthEncoding planar = *encoding;
    planar.type = encoding->type == DEPTH_DISTANCE ? DEPTH_PLANAR : encoding->type;
    SIMD(depth_to_inverse)(&planar, 0, 0, run->count, values);
    if (encoding->type != DEPTH_DISTANCE)
        return;
    Box window = run->part->deep.window;
    float lengths[SPAN];
    for (int x = 0; x < round_up(window.width, SIMD_MOST_LANES); x++)
        row[x] = 1;
    SIMD(depth_to_inverse)(encoding, window.x, run->y, window.width, row);
    spread(run, row, lengths);
    for (int index = 0; index < run->count; index++)
        values[index] *= lengths[index];
}

static void fill_run(const Run *run, const DepthSource *source, const RadiusCurve *curve, const Channel *back,
                     Channel *const radii[2], float *row) {
    _Alignas(64) float depths[2][SPAN] = {0};
    SpanMasks masks = {0};
    read_run(run, source->depth, row, depths[0]);
    if (back)
        read_run(run, back, row, depths[1]);
    for (int index = 0; back && index < run->count; index++) {
        depths[1][index] = max_float(depths[1][index], depths[0][index]);
        if (depths[0][index] <= 0 && depths[1][index] > 0)
            depths[0][index] = depths[1][index] * DEEP_NEAREST_FRONT;
    }
    if (source->matte)
        read_matte(run, source->matte, row, masks.matte);
    if (source->matte_depth) {
        read_run(run, source->matte_depth, row, masks.matte_inverse_depth);
        to_inverse(run, &source->encoding, row, masks.matte_inverse_depth);
    }
    if (curve->weapon_mask)
        read_matte(run, curve->weapon_mask, row, masks.weapon);
    for (int end = 0; end < (back ? 2 : 1); end++) {
        to_inverse(run, &source->encoding, row, depths[end]);
        radius_of_span(source, curve, &masks, run->count, depths[end]);
        SIMD(floats_to_stored)
        (depths[end], radii[end]->type, channel_sample(radii[end], run->first), run->count);
    }
}

void deep_radius_fill(const DepthSource *source, const RadiusCurve *curve, Part *part, Channel *radius) {
    char *depth_name = deep_back_name(source->depth), *radius_name = deep_back_name(radius);
    const Channel *back = source->depth->samples ? part_find_channel(part, depth_name) : NULL;
    Channel *radii[2] = {radius, back ? part_add_channel(part, radius_name, radius->type) : NULL};
    memory_free(depth_name);
    memory_free(radius_name);
    for (int end = 0; end < 2 && radii[end]; end++)
        channel_allocate_samples(radii[end], &part->deep);
    Box window = part->deep.window;
#pragma omp parallel if (deep_sample_count(&part->deep) > 1 << 16)
    {
        float *row = NEW_ARRAY(float, round_up(window.width, SIMD_MOST_LANES));
#pragma omp for schedule(dynamic, 16)
        for (int y = window.y; y < window.y + window.height; y++) {
            Run run = {part, deep_row_starts(&part->deep, y), y};
            for (run.first = run.starts[0]; run.first < run.starts[window.width]; run.first += SPAN) {
                while (run.starts[run.first_pixel + 1] <= run.first)
                    run.first_pixel++;
                run.count = min_int(SPAN, (int)(run.starts[window.width] - run.first));
                fill_run(&run, source, curve, back, radii, row);
            }
        }
        memory_free(row);
    }
}
