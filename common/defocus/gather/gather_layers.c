// The size at which each layer is blurred, and its kernels.
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "defocus/gather/gather_plan.h"

#define SMALLEST_SPRITE 1.9f // radius; below it a 3x3 kernel has the right spread

// For each part by which resampling would raise a shape's variance:
#define SHRINKING 0.82f // how much of that is taken off the shape
#define RIM_GAIN 2.2f
#define MOST_RIM_GAIN 0.4f

float bin_radius(int bin) {
    return copysignf(BIN_OFFSET * (powf(BIN_RATIO, (float)abs(bin)) - 1), (float)bin);
}

float bin_of_radius(float radius) {
    return copysignf(logf(1 + fabsf(radius) / BIN_OFFSET) / logf(BIN_RATIO), radius);
}

Span bins_of_scene(const DefocusScene *scene, float stretch) {
    int first = 0, last = 0;
    while (bin_radius(first) > scene->least_radius * stretch)
        first--;
    while (bin_radius(last) < scene->greatest_radius * stretch)
        last++;
    return (Span){first, last + 1};
}

// The outermost bins move in to the frame's extremes, so that a sky or a wall uses just one kernel, of
// exactly its size.
static float fitted_radius(const GatherPlan *plan, int bin) {
    float radius = bin_radius(bin) / plan->stretch;
    return bin < 0 ? max_float(radius, min_float(plan->scene->least_radius, 0))
                   : min_float(radius, max_float(plan->scene->greatest_radius, 0));
}

int layer_level(const GatherPlan *plan, int number, float density) {
    // The fewest texels along a radius, from level 1. Coarse levels are cheap, so they can afford more.
    const float fewest_texels[] = {3, 4, 5.3f, 7};
    float squeeze = plan->scene->aperture->squeeze, oblong = sqrtf(max_float(squeeze, 1 / squeeze));
    int middle = abs(number) * LAYER_BINS;
    float least = bin_radius(middle - LAYER_BINS / 2) / (density * oblong);
    // Level 0 reads the scene itself, so its kernels must fit the scene's border.
    int level = bin_radius(middle + LAYER_BINS / 2) > DEFOCUS_BORDER - GATHER_ROWS - 2;
    while (least >= fewest_texels[clamp_int(level, 0, COUNT_OF(fewest_texels) - 1)] * ldexpf(2, level))
        level++;
    return level;
}

// The variance of the shape of radius 1 along each axis.
static void measure_spread(const Aperture *aperture, float spread[2]) {
    enum { RADIUS = 14, REACH = 15 };
    float radius = RADIUS / aperture_extent(aperture), weights[2 * REACH + 2], sum = 1e-20f;
    Sprite sprite = aperture_stencil(aperture, radius, 0, 0);
    spread[0] = spread[1] = 1e-20f;
    for (int y = -REACH; y <= REACH; y++) {
        SIMD(sprite_row)(&sprite, -REACH, (float)y, 2 * REACH + 1, weights);
        for (int x = -REACH; x <= REACH; x++) {
            sum += weights[x + REACH];
            spread[0] += weights[x + REACH] * (float)(x * x);
            spread[1] += weights[x + REACH] * (float)(y * y);
        }
    }
    for (int axis = 0; axis < 2; axis++)
        spread[axis] = max_float(spread[axis] / sum - 1.0f / 12, 1e-3f) / (radius * radius);
}

// A kernel before it is drawn: a sprite, or three taps along each axis.
typedef struct {
    Aperture aperture;
    float radius;      // 0 for three taps
    float variance[2]; // of the three taps
    float rim_gain;    // of a sprite's weights at its radius, over those at its centre
} Shape;

// Reducing, enlarging and antialiasing all blur a little, so the shape is drawn smaller. That alone would
// crowd its light into the middle, so some is moved out to the rim, which the same blurs dim.
static Shape shape_of(const Aperture *aperture, const float spread[2], float radius, int level) {
    float cell = (float)(1 << level), texels = radius / cell, shrunk[2];
    float resampling = (1 - 1 / (cell * cell)) / 3;
    Shape shape = {*aperture};
    for (int axis = 0; axis < 2; axis++) {
        float variance = spread[axis] * texels * texels;
        shape.variance[axis] = clamp_float(variance - resampling, 0, 0.8f);
        float excess = (resampling + 1.0f / 12) / variance;
        shape.rim_gain = min_float(RIM_GAIN * excess, MOST_RIM_GAIN);
        shrunk[axis] = sqrtf(max_float(1 - SHRINKING * excess, 0.1f) * (1 + shape.rim_gain / 2) /
                             (1 + shape.rim_gain * 2 / 3));
    }
    if (fabsf(texels) * aperture_extent(aperture) >= SMALLEST_SPRITE) {
        shape.radius = -texels * shrunk[1]; // a gather looks the other way from a scatter
        shape.aperture.squeeze *= shrunk[1] / shrunk[0];
    }
    return shape;
}

static float three_taps(float variance, int offset) {
    return offset == 0 ? 1 - variance : abs(offset) == 1 ? variance / 2 : 0;
}

// In radii.
static float squared_distance(const Shape *shape, int x, int y) {
    float across = (float)x * shape->aperture.squeeze;
    return (across * across + (float)(y * y)) / (shape->radius * shape->radius);
}

static Kernel draw_kernel(const DepthLayer *layer, const Shape *shape) {
    int width = 2 * layer->reach_x + 1, height = 2 * layer->reach_y + 1;
    Kernel kernel = {plane_filled(width, height + 2 * (GATHER_ROWS - 1), 0, 0),
                     NEW_ARRAY(Span, height + GATHER_ROWS)};
    Sprite sprite = aperture_stencil(&shape->aperture, shape->radius, 0, 0);
    float sum = 0;
    for (int y = 0; y < height; y++) {
        float *row = plane_row(&kernel.weights, y + GATHER_ROWS - 1);
        if (shape->radius != 0)
            SIMD(sprite_row)(&sprite, (float)-layer->reach_x, (float)(y - layer->reach_y), width, row);
        for (int x = 0; x < width; x++) {
            if (shape->radius == 0)
                row[x] = three_taps(shape->variance[0], x - layer->reach_x) *
                         three_taps(shape->variance[1], y - layer->reach_y);
            else
                row[x] *=
                    1 + shape->rim_gain *
                            min_float(squared_distance(shape, x - layer->reach_x, y - layer->reach_y), 1);
            sum += row[x];
        }
    }
    if (sum == 0) // an opening so fine that it fell between the texels
        sum = plane_row(&kernel.weights, layer->reach_y + GATHER_ROWS - 1)[layer->reach_x] = 1;
    for (int y = 0; y < height + GATHER_ROWS; y++)
        kernel.spans[y] = (Span){width, 0};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float *weight = plane_row(&kernel.weights, y + GATHER_ROWS - 1) + x;
            *weight /= sum;
            for (Span *span = kernel.spans + y; *weight > 0 && span < kernel.spans + y + GATHER_ROWS; span++)
                *span = (Span){min_int(span->first, x), max_int(span->end, x + 1)};
        }
    return kernel;
}

void layer_make_kernels(DepthLayer *layer, const GatherPlan *plan) {
    Aperture aperture = *plan->scene->aperture;
    aperture.cats_eye = 0;
    float spread[2];
    measure_spread(&aperture, spread);
    Shape shapes[LAYER_BINS];
    layer->reach_x = layer->reach_y = 1;
    for (int index = 0; index < LAYER_BINS; index++) {
        shapes[index] =
            shape_of(&aperture, spread, fitted_radius(plan, layer_first_bin(layer) + index), layer->level);
        Sprite sprite = aperture_stencil(&shapes[index].aperture, shapes[index].radius, 0, 0);
        layer->reach_x = max_int(layer->reach_x, sprite.reach_x);
        layer->reach_y = max_int(layer->reach_y, sprite.reach_y);
    }
    for (int index = 0; index < LAYER_BINS; index++)
        layer->kernels[index] = draw_kernel(layer, &shapes[index]);
}

void layer_free_rows(DepthLayer *layer) {
    memory_free(layer->bins_held);
    memory_free(layer->bins_reached);
    plane_free(&layer->source.rows);
    plane_free(&layer->blurred.rows);
    layer->bins_held = layer->bins_reached = NULL;
    layer->source = layer->blurred = (Grid){0};
    layer->held = layer->reached = (Span){0};
}

void layer_free(DepthLayer *layer) {
    for (int index = 0; index < LAYER_BINS; index++) {
        plane_free(&layer->kernels[index].weights);
        memory_free(layer->kernels[index].spans);
    }
    layer_free_rows(layer);
}
