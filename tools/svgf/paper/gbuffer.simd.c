#include "gbuffer.h"

#include "kernels/convert.h"
#include "packing.h"
#include "svgf/read.h"

typedef struct {
    _Alignas(64) float values[3][RUN];
} Run;

VECTOR_INLINE vcolor run_at(const Run *run, int x) {
    return (vcolor){vload(run->values[0] + x), vload(run->values[1] + x), vload(run->values[2] + x)};
}

VECTOR_INLINE void run_set(Run *run, int x, vcolor value) {
    vstore(run->values[0] + x, value.r);
    vstore(run->values[1] + x, value.g);
    vstore(run->values[2] + x, value.b);
}

static void read_run(const Inputs *inputs, const Layer *layer, Span span, Run *run) {
    SIMD(read_layer)(inputs, layer, span, run->values);
}

static void capture_geometry(const Inputs *inputs, const GBuffer *gbuffer, Span span, ptrdiff_t at) {
    float ids[RUN];
    Run normals;
    SIMD(read_nearness)(inputs, span, gbuffer->nearness.pixels + at);
    SIMD(read_channel)(inputs, inputs->id.channels[0], span, ids);
    SIMD(read_normals)(inputs, span, normals.values);
    for (int x = 0; x < span.count; x += LANES) {
        vcolor normal = run_at(&normals, x);
        vfloat square = rgb_square(normal);
        normal = rgb_select(square > 1e-4f, rgb_scale(normal, 1 / vsqrt(square)), (vcolor){0});
        word_store(&gbuffer->surface, at + x, surface_pack(normal, id_digest(vload(ids + x))));
    }
    for (int axis = 0; axis < 3 && gbuffer->position[axis].pixels; axis++)
        SIMD(read_channel)
    (inputs, inputs->position.channels[axis], span, gbuffer->position[axis].pixels + at);
}

static void store_albedo(const Plane *plane, ptrdiff_t at, const Run *albedo, int count) {
    for (int x = 0; x < count; x += LANES)
        word_store(plane, at + x, albedo_pack(run_at(albedo, x)));
}

// Moves `light`, times `tint` unless that is NULL, from `rest` into the plane. It never takes more than is
// there, so the parts sum to the colour even where the passes do not.
static void take_light(Run *rest, const Run *light, const Run *tint, const Plane *plane, ptrdiff_t at,
                       int count) {
    for (int x = 0; x < count; x += LANES) {
        vcolor taken = tint ? rgb_multiply(run_at(light, x), run_at(tint, x)) : run_at(light, x);
        taken = rgb_max(rgb_min(rgb_max(taken, (vcolor){0}), run_at(rest, x)), (vcolor){0});
        word_store(plane, at + x, color_pack(taken));
        run_set(rest, x, rgb_subtract(run_at(rest, x), taken));
    }
}

static void read_sum(const Inputs *inputs, const Layer *first, const Layer *second, Span span, Run *sum) {
    Run other;
    read_run(inputs, first, span, sum);
    read_run(inputs, second, span, &other);
    for (int x = 0; x < span.count; x += LANES)
        run_set(sum, x, rgb_add(run_at(sum, x), run_at(&other, x)));
}

static void split_lobes(const Inputs *inputs, const GBuffer *gbuffer, Span span, ptrdiff_t at, Run *rest) {
    const LightPasses *passes = &inputs->lobes;
    const LobePasses *diffuse = &passes->lobes[LOBE_DIFFUSE];
    Run light, tint;
    if (gbuffer->emission.pixels) {
        read_sum(inputs, &passes->emission, &passes->environment, span, &light);
        take_light(rest, &light, NULL, &gbuffer->emission, at, span.count);
    }
    read_run(inputs, &diffuse->color, span, &tint);
    store_albedo(&gbuffer->layers[0].albedo, at, &tint, span.count);
    read_run(inputs, &diffuse->direct, span, &light);
    take_light(rest, &light, &tint, &gbuffer->layers[0].color, at, span.count);
    read_run(inputs, &diffuse->indirect, span, &light);
    take_light(rest, &light, &tint, &gbuffer->layers[1].color, at, span.count);
    read_sum(inputs, &passes->lobes[LOBE_GLOSSY].color, &passes->lobes[LOBE_TRANSMISSION].color, span, &tint);
    store_albedo(&gbuffer->layers[2].albedo, at, &tint, span.count);
}

static void capture_light(const Inputs *inputs, const GBuffer *gbuffer, Span span, ptrdiff_t at) {
    Run rest, run;
    read_run(inputs, &inputs->color, span, &rest);
    read_run(inputs, &inputs->albedo, span, &run);
    store_albedo(&gbuffer->albedo, at, &run, span.count);
    if (inputs->split == SPLIT_LOBES) {
        split_lobes(inputs, gbuffer, span, at, &rest);
    } else if (inputs->split == SPLIT_DIRECT) {
        read_run(inputs, &inputs->direct, span, &run);
        take_light(&rest, &run, NULL, &gbuffer->layers[0].color, at, span.count);
    }
    for (int x = 0; x < span.count; x += LANES)
        word_store(&gbuffer->layers[gbuffer->layer_count - 1].color, at + x, color_pack(run_at(&rest, x)));
}

static GBuffer *gbuffer_new(const Inputs *inputs) {
    Box window = inputs->window;
    GBuffer *gbuffer = NEW(GBuffer);
    gbuffer->x = window.x;
    gbuffer->y = window.y;
    gbuffer->width = window.width;
    gbuffer->height = window.height;
    gbuffer->nearness = gbuffer_plane(gbuffer);
    gbuffer->surface = gbuffer_plane(gbuffer);
    gbuffer->albedo = gbuffer_plane(gbuffer);
    bool lobes = inputs->split == SPLIT_LOBES;
    gbuffer->layer_count = lobes ? 3 : inputs->split == SPLIT_DIRECT ? 2 : 1;
    LightLayer *layers = gbuffer->layers;
    for (int layer = 0; layer < gbuffer->layer_count; layer++) {
        layers[layer].color = gbuffer_plane(gbuffer);
        layers[layer].albedo = !lobes       ? plane_shared(gbuffer->albedo)
                               : layer == 1 ? plane_shared(layers[0].albedo)
                                            : gbuffer_plane(gbuffer);
    }
    if (lobes && (inputs->lobes.emission.part || inputs->lobes.environment.part))
        gbuffer->emission = gbuffer_plane(gbuffer);
    if (inputs->position.part)
        planes_new(gbuffer->position, 3, window.width, window.height, BORDER);
    return gbuffer;
}

GBuffer *SIMD(gbuffer_capture)(const Inputs *inputs) {
    GBuffer *gbuffer = gbuffer_new(inputs);
#pragma omp parallel for schedule(dynamic, 16) if (gbuffer_is_large(gbuffer))
    for (int y = 0; y < gbuffer->height; y++) {
        for (int x = 0; x < gbuffer->width; x += RUN) {
            Span span = {x, y, min_int(RUN, gbuffer->width - x)};
            capture_geometry(inputs, gbuffer, span, y * gbuffer->surface.stride + x);
            capture_light(inputs, gbuffer, span, y * gbuffer->surface.stride + x);
        }
        extend_row(&gbuffer->nearness, 1, y);
        extend_row(&gbuffer->surface, 1, y);
        extend_row(&gbuffer->albedo, 1, y);
        extend_row(gbuffer->position, inputs->position.part ? 3 : 0, y);
        for (int layer = 0; layer < gbuffer->layer_count; layer++) {
            extend_row(&gbuffer->layers[layer].color, 1, y);
            extend_row(&gbuffer->layers[layer].albedo, 1, y);
        }
    }
    return gbuffer;
}

Plane SIMD(alpha_capture)(const Inputs *inputs, const GBuffer *gbuffer) {
    const Channel *channel = inputs->color.channels[3];
    if (!channel)
        return (Plane){0};
    Plane alpha = gbuffer_plane(gbuffer);
    bool opaque = true;
#pragma omp parallel for reduction(&& : opaque) if (gbuffer_is_large(gbuffer))
    for (int y = 0; y < alpha.height; y++) {
        Span span = {0, y, alpha.width};
        float *row = plane_row(&alpha, y);
        opaque &= !SIMD(read_mended)(inputs, channel, span, row);
        extend_row(&alpha, 1, y);
        for (int x = 0; x < alpha.width && opaque; x += LANES)
            opaque = vall(vload(row + x) == 1);
    }
    if (opaque)
        plane_free(&alpha);
    return alpha;
}

// A change that is within the packed colour's precision is no change, so clean pixels keep their exact
// values. Negative and enormous values, which the filters never saw, are put back.
VECTOR_INLINE vcolor restore(vcolor original, vcolor result) {
    const float precision = 0x1p-7f;
    vint finite = vis_finite(original.r) & vis_finite(original.g) & vis_finite(original.b);
    vcolor seen = rgb_min(rgb_max(original, (vcolor){0}), rgb_grey(vsplat(COLOR_LARGEST)));
    vcolor change = rgb_subtract(result, seen);
    vfloat size = rgb_greatest(rgb_max(change, rgb_subtract(seen, result)));
    vcolor changed = rgb_add(rgb_max(result, (vcolor){0}), rgb_subtract(original, seen));
    return rgb_select(finite, rgb_select(size <= rgb_greatest(seen) * precision, original, changed), result);
}

void SIMD(gbuffer_release)(const Inputs *inputs, const GBuffer *gbuffer, const Plane result[4]) {
    Channel *const *channels = inputs->color.channels;
#pragma omp parallel for if (gbuffer_is_large(gbuffer))
    for (int y = 0; y < gbuffer->height; y++)
        for (int first = 0; first < gbuffer->width; first += RUN) {
            Span span = {first, y, min_int(RUN, gbuffer->width - first)};
            ptrdiff_t at = y * result[0].stride + first;
            Run run;
            for (int index = 0; index < 3; index++)
                SIMD(read_channel)(inputs, channels[index], span, run.values[index]);
            for (int x = 0; x < span.count; x += LANES)
                run_set(&run, x, restore(run_at(&run, x), rgb_load(result, at + x)));
            for (int index = 0; index < (result[3].pixels ? 4 : 3); index++)
                channel_write_row(channels[index], gbuffer->x + first, gbuffer->y + y, span.count,
                                  index < 3 ? run.values[index] : result[3].pixels + at);
        }
}
