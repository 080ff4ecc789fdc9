// The sorted method: every sample's own aperture shape, at full resolution, blended in depth order. This is
// the point-spread rendering of Potmesil and Chakravarty (1981) with visibility as in Shinya, "Post-filtering
// for Depth of Field Simulation with Ray Distribution Buffer" (1994), reduced to one coverage a pixel. Its
// cost grows with the square of the radius.
#include <string.h>

#include "base/memory.h"
#include "dofscatter/pupil.h"
#include "dofscatter/surfaces/surfaces.h"
#include "splat.h"

// Samples whose radii round alike are one surface, and do not hide one another.
enum { STEPS_PER_PIXEL = 16, HIDDEN_ORDER = 1 << 24 };

typedef struct {
    int order; // the radius in steps; hidden samples come after all visible ones
    int x, y;  // from the tile's corner
    float values[SPLAT_PLANES];
} Sample;

typedef struct {
    SplatTile surface, total;
    const Surfaces *surfaces;
    Box box;
    Tint tints[3];
    const Tint *tint; // being drawn
    int values[4];    // being drawn; the last may be repeated
    Sample *samples;
    size_t count;
    float (*results)[SPLAT_TILE_SIZE][SPLAT_TILE_SIZE]; // by value
} Painter;

static void add_sample(Painter *painter, float position, bool hidden, Sample sample) {
    float reach = reach_at(position) * painter->tint->scale;
    Box lit =
        box_grow((Box){painter->box.x + sample.x, painter->box.y + sample.y, 1, 1}, (int)fabsf(reach) + 2);
    if (sample.values[SPLAT_COVERAGE] == 0 || box_is_empty(box_intersection(lit, painter->box)))
        return;
    sample.order =
        (int)lrintf(reach / painter->surfaces->extent * STEPS_PER_PIXEL) + (hidden ? HIDDEN_ORDER : 0);
    APPEND(painter->samples, painter->count, sample);
}

// Of what is occluded, only the last layer is used: it fills what the visible samples leave open.
static void add_deep_pixel(Painter *painter, ptrdiff_t at, float position, Sample last) {
    const DeepLayers *deep = painter->surfaces->deep;
    const Strip *strip = strip_at(deep, at);
    Sample sample = last;
    for (int index = 0, lane = strip_lane(at); index < strip->count; index++) {
        const StripLayer *layer = &strip->layers[index];
        for (int plane = 0; plane < SPLAT_PLANES; plane++)
            sample.values[plane] =
                layer->transmittance[lane] *
                (plane < 4 ? *layer_values(&painter->surfaces->values[painter->values[plane]], at, index)
                           : layer->alpha[lane]);
        add_sample(painter, layer->position[lane], false, sample);
    }
    for (int hidden = 0; hidden < 2; hidden++) {
        float seen = deep->transmittance.pixels[at];
        for (int plane = 0; plane < SPLAT_PLANES; plane++)
            sample.values[plane] = last.values[plane] * (hidden ? 1 - seen : seen);
        add_sample(painter, position, hidden, sample);
    }
}

static void add_pixel(Painter *painter, int x, int y) {
    const Surfaces *surfaces = painter->surfaces;
    Layering pixel = layering_at(surfaces, clamp_int(painter->box.x + x, 0, surfaces->width - 1),
                                 clamp_int(painter->box.y + y, 0, surfaces->height - 1));
    Sample sample = {.x = x, .y = y, .values[SPLAT_COVERAGE] = pixel.share};
    for (int channel = 0; channel < 4; channel++)
        sample.values[channel] = front_value(surfaces, &pixel, painter->values[channel]);
    if (surfaces->deep)
        add_deep_pixel(painter, pixel.at, pixel.front, sample);
    else
        add_sample(painter, pixel.front, false, sample);
    for (int hidden = 0; pixel.back > pixel.front && hidden < 2; hidden++) {
        sample.values[SPLAT_COVERAGE] = hidden ? pixel.share : 1 - pixel.share;
        for (int channel = 0; channel < 4; channel++)
            sample.values[channel] =
                sample.values[SPLAT_COVERAGE] * pixel.back_values[painter->values[channel] * PATCH];
        add_sample(painter, pixel.back, hidden, sample);
    }
}

static int compare_samples(const void *first, const void *second) {
    const Sample *a = first, *b = second;
    return a->order != b->order ? a->order - b->order : a->y != b->y ? a->y - b->y : a->x - b->x;
}

// Draws samples of one radius, and lets as much of them through as the nearer ones have left room for.
static void blend_surface(Painter *painter, const Pupil *pupil, const Sample *samples, size_t count) {
    int steps = samples->order > HIDDEN_ORDER / 2 ? samples->order - HIDDEN_ORDER : samples->order;
    float radius = (float)steps / STEPS_PER_PIXEL;
    const DefocusScene *scene = painter->surfaces->scene;
    Brush brush = {.sprite = {.reach_x = 1, .reach_y = 1}};
    bool is_drawn = !pupil_small_kernel(pupil, radius, brush.small);
    radius = is_drawn ? pupil_drawn_radius(pupil, radius, 0) : radius;
    Box drawn = {0};
    for (const Sample *sample = samples; sample < samples + count; sample++) {
        if (is_drawn && (sample == samples || scene->aperture->cats_eye > 0)) {
            float off_axis[2];
            off_axis_position(scene->display, (float)(painter->box.x + sample->x),
                              (float)(painter->box.y + sample->y), off_axis);
            brush.sprite = aperture_sprite(pupil->aperture, radius, off_axis[0], off_axis[1]);
        }
        drawn =
            box_union(drawn, SIMD(splat)(&painter->surface, &brush, sample->x, sample->y, sample->values));
    }
    if (!box_is_empty(drawn)) // an empty box may lie past the tile
        SIMD(blend_under)(&painter->total, &painter->surface, drawn);
}

static void paint_values(Painter *painter, int margin) {
    const DefocusScene *scene = painter->surfaces->scene;
    Box box = painter->box;
    painter->count = 0;
    for (int y = -margin; y < box.height + margin; y++)
        for (int x = -margin; x < box.width + margin; x++)
            add_pixel(painter, x, y);
    qsort(painter->samples, painter->count, sizeof(Sample), compare_samples);

    Pupil pupil =
        pupil_at(&painter->tint->aperture, scene->display, (float)box.x + (float)(box.width - 1) / 2,
                 (float)box.y + (float)(box.height - 1) / 2, KERNEL_REACH);
    memset(&painter->total, 0, sizeof painter->total);
    for (size_t first = 0, end = 0; first < painter->count; first = end) {
        while (end < painter->count && painter->samples[end].order == painter->samples[first].order)
            end++;
        blend_surface(painter, &pupil, painter->samples + first, end - first);
    }
    for (int y = 0; y < box.height; y++)
        for (int channel = 0; channel < 4; channel++)
            for (int x = 0; x < box.width; x++)
                painter->results[painter->values[channel]][y][x] =
                    painter->total.rows[y][channel][x] /
                    max_float(painter->total.rows[y][SPLAT_COVERAGE][x], 1e-20f);
}

static void paint_tile(Painter *painter, float reach) {
    const Scatter *scatter = painter->surfaces->scatter;
    Tint *tints = painter->tints;
    for (int tint = scatter_tints(scatter, tints) - 1; tint >= 0; tint--) {
        painter->tint = &tints[tint];
        for (ValueSet left = tints[tint].values; left;) {
            for (int index = 0, value = 0; index < 4; index++)
                painter->values[index] = value = left ? value_take(&left) : value;
            paint_values(painter, (int)(reach * tints[tint].scale) + 2);
        }
    }
    for (int y = 0; y < painter->box.height; y++) {
        float *rows[MOST_VALUES];
        for (int value = 0; value < painter->surfaces->value_count; value++)
            rows[value] = painter->results[value][y];
        scatter->sink.write(scatter->sink.context,
                            (Box){painter->box.x, painter->box.y + y, painter->box.width, 1}, rows);
    }
}

void scatter_sorted(const Scatter *scatter) {
    Surfaces surfaces = surfaces_separate(scatter);
    Box frame = {0, 0, surfaces.width, surfaces.height};
    SliceSet present = slices_of_any_kind(surfaces.slices);
    float reach = max_float(slice_reach(slice_nearest(present)), slice_reach(slice_farthest(present)));
    int across = divide_up(frame.width, SPLAT_TILE_SIZE),
        count = across * divide_up(frame.height, SPLAT_TILE_SIZE);
#pragma omp parallel if (count > 1)
    {
        Painter *painter = NEW(Painter);
        painter->surfaces = &surfaces;
        painter->results = memory_zeroed(sizeof *painter->results * (size_t)surfaces.value_count);
#pragma omp for schedule(dynamic)
        for (int index = 0; index < count; index++) {
            painter->box = box_intersection(frame, (Box){index % across * SPLAT_TILE_SIZE,
                                                         index / across * SPLAT_TILE_SIZE, SPLAT_TILE_SIZE,
                                                         SPLAT_TILE_SIZE});
            paint_tile(painter, reach);
        }
        memory_free(painter->samples);
        memory_free(painter->results);
        memory_free(painter);
    }
    surfaces_free(&surfaces);
}
