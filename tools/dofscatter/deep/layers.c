#include "layers.h"

#include <string.h>

#include "base/memory.h"
#include "kernels/convert.h"
#include "kernels/finite.h"
#include "pixel.h"

enum { STORAGE_LAYERS = 3600 }; // just under a huge page

// One row of one frame.
typedef struct {
    DeepChannels channels;
    DeepRow row;
    const Payload *spread; // a payload without samples, which they share by their alphas
} FrameRow;

typedef struct {
    const DeepSource *source;
    const Margin *margin;
    DeepLayers *layers;
    const Plane *last, *radius; // the radius may be NULL
    FrameRow *frames;
    int y; // of the frames' rows, in the planes' coordinates
    DeepSample *merged;
    DeepScratch scratch;
    StripLayer *room;
    int room_left;
    float least, greatest;
    long replaced;
} Builder;

bool input_is_deep(const DefocusInput *input) {
    return input->coc.part == input->color.part && input->coc.channels[0]->samples;
}

static DeepChannels channels_of(const DefocusInput *input, const Payload *payload) {
    DeepChannels channels = deep_channels(input->color.part, input->color.channels);
    char *name = deep_back_name(input->coc.channels[0]);
    channels.radius = input->coc.channels[0];
    channels.back_radius = part_find_channel(input->color.part, name);
    memory_free(name);
    channels.values[3] = channels.alpha;
    for (int slot = 0; payload && slot < 4; slot++)
        channels.values[slot] = payload->layer.part == channels.part ? payload->layer.channels[slot] : NULL;
    return channels;
}

static float largest_sample(const Channel *channel, uint32_t count) {
    enum { PIECE = 1024 };
    float largest = 0;
#pragma omp parallel for reduction(max : largest) if (count > 1 << 16)
    for (uint32_t first = 0; first < count; first += PIECE) {
        float values[PIECE];
        int length = min_int(PIECE, (int)(count - first));
        SIMD(floats_from_stored)(channel_sample(channel, first), channel->type, values, length);
        for (int index = 0; index < length; index++)
            largest = isfinite(values[index]) ? max_float(fabsf(values[index]), largest) : largest;
    }
    return largest;
}

Canvas deep_canvas(const DefocusInput *input) {
    DeepChannels channels = channels_of(input, NULL);
    uint32_t count = layer_is_cropped(&input->color) ? deep_sample_count(&channels.part->deep) : 0;
    float radius = max_float(largest_sample(channels.radius, count),
                             largest_sample(channels.back_radius, channels.back_radius ? count : 0));
    return defocus_canvas_for_radius(input,
                                     min_float(radius * part_pixel_aspect(channels.part), LIMIT_RADIUS));
}

static inline float finite_or_zero(float value, long *replaced) {
    if (fabsf(value) <= FINITE_LARGEST)
        return value;
    *replaced += !isfinite(value);
    return isfinite(value) ? copysignf(FINITE_LARGEST, value) : 0;
}

static void spread_payload(const Builder *builder, const FrameRow *frame, int y) {
    Box window = builder->source->canvas.window;
    for (int x = 0; x < window.width; x++) {
        DeepPixel pixel = deep_row_pixel(&frame->row, window.x + x);
        float clear = 1;
        for (int index = 0; index < pixel.count; index++)
            clear *= 1 - pixel.samples[index].alpha;
        for (int index = 0; clear < 1 && index < pixel.count; index++)
            for (int slot = 0; slot < 4; slot++)
                if (frame->spread->planes[slot].pixels)
                    pixel.samples[index].values[slot] = plane_row(&frame->spread->planes[slot], y)[x] *
                                                        pixel.samples[index].alpha / (1 - clear);
    }
}

static void read_rows(Builder *builder, int y) {
    builder->y = y;
    for (FrameRow *frame = builder->frames; frame < builder->frames + builder->source->count; frame++) {
        deep_row_read(&frame->row, &frame->channels, builder->source->canvas.window.y + y);
        int count = frame->row.starts ? (int)(frame->row.starts[frame->row.width] - frame->row.starts[0]) : 0;
        float aspect = part_pixel_aspect(frame->channels.part);
        long replaced = 0;
        for (int index = 0; index < count; index++) {
            DeepSample *sample = &frame->row.samples[index];
            sample->radius = finite_or_zero(sample->radius, &replaced) * aspect;
            sample->back_radius = finite_or_zero(sample->back_radius, &(long){0}) * aspect;
            for (int slot = 0; slot < 4; slot++)
                sample->values[slot] = finite_or_zero(sample->values[slot], &replaced);
        }
        builder->replaced += replaced;
        if (frame->spread)
            spread_payload(builder, frame, y);
    }
}

static DeepPixel merged_pixel(Builder *builder, int x) {
    x += builder->source->canvas.window.x;
    if (builder->source->count == 1)
        return deep_row_pixel(&builder->frames->row, x);
    DeepPixel merged = {builder->merged};
    for (int frame = 0; frame < builder->source->count; frame++) {
        DeepPixel pixel = deep_row_pixel(&builder->frames[frame].row, x);
        if (!pixel.count)
            continue;
        merged.samples = builder->merged =
            memory_resize(builder->merged, sizeof(DeepSample) * (size_t)(merged.count + pixel.count));
        memcpy(merged.samples + merged.count, pixel.samples, sizeof(DeepSample) * (size_t)pixel.count);
        merged.count += pixel.count;
    }
    return merged;
}

// Makes sure of room for the deepest strip there can be.
static void reserve(Builder *builder) {
    if (builder->room_left >= MOST_PIXEL_LAYERS)
        return;
    Box window = builder->source->canvas.window;
    builder->room_left = (int)min_float(
        (float)window.width * (float)window.height / STRIP_WIDTH + MOST_PIXEL_LAYERS, STORAGE_LAYERS);
    builder->room = memory_allocate(sizeof(StripLayer) * (size_t)builder->room_left);
#pragma omp critical(deep_storage)
    APPEND(builder->layers->storage, builder->layers->storage_count, builder->room);
}

static void store_pixel(Builder *builder, Strip *strip, ptrdiff_t at, const PixelLayer *layers, int count) {
    int lane = strip_lane(at);
    for (int index = 0; index < count; index++) {
        const PixelLayer *layer = &layers[index];
        if (layer->radius < INFINITY) {
            builder->least = min_float(builder->least, layer->radius);
            builder->greatest = max_float(builder->greatest, layer->radius);
        }
        if (index == count - 1)
            break;
        StripLayer *to = &strip->layers[index];
        if (index == strip->count) {
            memset(to, 0, offsetof(StripLayer, position));
            strip->count++;
        }
        to->radius[lane] = layer->radius;
        to->transmittance[lane] = layer->transmittance;
        to->alpha[lane] = layer->alpha;
        for (int slot = 0; slot < 4; slot++)
            to->values[slot][lane] = layer->values[slot];
    }
    const PixelLayer *last = &layers[count - 1];
    builder->layers->transmittance.pixels[at] = last->transmittance;
    if (builder->radius)
        builder->radius->pixels[at] = last->radius;
    for (int slot = 0; slot < 4; slot++)
        builder->last[slot].pixels[at] = last->values[slot];
}

static void build_row(Builder *builder, int y) {
    const Plane *plane = builder->last;
    PixelLayer layers[MOST_PIXEL_LAYERS];
    int count = 0, known_x = -1, known_y = -1; // of the pixel that `layers` holds
    Box inside = builder->margin->known;
    for (int left = -DEFOCUS_BORDER; left < round_up(plane->width, STRIP_WIDTH) + DEFOCUS_BORDER;
         left += STRIP_WIDTH) {
        reserve(builder);
        Strip strip = {builder->room};
        bool in_margin = !box_contains(inside, (Box){left, y, STRIP_WIDTH, 1});
        for (int x = left; x < left + STRIP_WIDTH; x++) {
            int from_x = x, from_y = y;
            if (in_margin)
                margin_source(builder->margin, &from_x, &from_y);
            if (from_y != builder->y)
                read_rows(builder, from_y);
            if (from_x != known_x || from_y != known_y)
                count = pixel_layers(deep_tidy(merged_pixel(builder, from_x), &builder->scratch), layers);
            known_x = from_x;
            known_y = from_y;
            store_pixel(builder, &strip, y * plane->stride + x, layers, count);
        }
        builder->layers->strips[(y * plane->stride + left + DEFOCUS_BORDER) / STRIP_WIDTH] = strip;
        builder->room += strip.count;
        builder->room_left -= strip.count;
    }
}

static FrameRow *frame_rows_new(const DeepSource *source, const Payload *payloads) {
    FrameRow *frames = NEW_ARRAY(FrameRow, source->count);
    for (int index = 0; index < source->count; index++) {
        frames[index].channels = channels_of(&source->inputs[index], payloads ? &payloads[index] : NULL);
        if (payloads && payloads[index].layer.part != frames[index].channels.part)
            frames[index].spread = &payloads[index];
    }
    return frames;
}

// Gives the scene its planes and layers, and for the colour its radii too.
static void build(const DeepSource *source, const Payload *payloads, DefocusScene *scene) {
    Box window = source->canvas.window;
    DeepLayers *layers = scene->deep = NEW(DeepLayers);
    planes_new(scene->color, 4, window.width, window.height, DEFOCUS_BORDER);
    layers->transmittance = plane_new(window.width, window.height, DEFOCUS_BORDER);
    layers->strips = NEW_ARRAY(Strip, layers->transmittance.stride / STRIP_WIDTH * window.height);
    float least = INFINITY, greatest = -INFINITY;
    long replaced = 0;
#pragma omp parallel if (worth_threads(window)) reduction(min : least) reduction(max : greatest) reduction(+ : replaced)
    {
        Builder builder = {source,
                           &scene->margin,
                           layers,
                           scene->color,
                           payloads ? NULL : &scene->radius,
                           frame_rows_new(source, payloads),
                           .y = -1,
                           .least = least,
                           .greatest = greatest};
#pragma omp for schedule(dynamic, 16)
        for (int y = 0; y < window.height; y++)
            build_row(&builder, y);
        least = builder.least;
        greatest = builder.greatest;
        replaced = builder.replaced;
        for (int index = 0; index < source->count; index++)
            deep_row_free(&builder.frames[index].row);
        deep_scratch_free(&builder.scratch);
        memory_free(builder.frames);
        memory_free(builder.merged);
    }
    for (int slot = 0; slot < 4; slot++)
        plane_extend_edges(&scene->color[slot]);
    if (payloads)
        return;
    defocus_scene_set_range(scene, source->inputs->origin, least, greatest, true);
    plane_extend_edges(&scene->radius);
    if (replaced)
        warning("%s: NaN or infinite values in its samples kept out of the blur", source->inputs->origin);
}

DefocusScene deep_scene_read(const DeepSource *source) {
    DefocusScene scene = defocus_scene_start(source->inputs, &source->canvas);
    build(source, NULL, &scene);
    return scene;
}

DeepLayers *deep_payload_read(const DeepSource *source, const Margin *margin, const Payload *payloads,
                              Plane last[4]) {
    DefocusScene scene = {.margin = *margin};
    build(source, payloads, &scene);
    memcpy(last, scene.color, sizeof scene.color);
    return scene.deep;
}

void deep_layers_free(DeepLayers *layers) {
    if (!layers)
        return;
    for (int index = 0; index < layers->storage_count; index++)
        memory_free(layers->storage[index]);
    memory_free((void *)layers->storage);
    memory_free(layers->strips);
    plane_free(&layers->transmittance);
    memory_free(layers);
}
