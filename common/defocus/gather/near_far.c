#include "defocus/gather/near_far.h"

#include <math.h>

#include "defocus/gather/fill.h"

#define MIDDLE_SHARE 0.5f // of the greatest radius, where a middle layer ends

// Adds a layer for the radii from `low` to `high`, unless no pixel can have one.
static void add_layer(const NearFar *near_far, const NearFarMethod *method, float low, float high,
                      Reduction *reductions, int *count) {
    float fade = near_far->blurred_radius - LAYER_LEAST_RADIUS;
    GridSource source = {near_far->scene->color, &near_far->radii, low, high, fade};
    if (depth_map_rows(&near_far->radii, (Span){0, near_far->radii.plane.height}, low - fade, high + fade)
            .end)
        reductions[(*count)++] =
            reduction_new(source, method->level, max_int(method->border, SIMD_MOST_LANES));
}

static int list_layers(const NearFar *near_far, const NearFarMethod *method, Reduction *reductions) {
    float least = near_far->blurred_radius, fade = least - LAYER_LEAST_RADIUS;
    float greatest = max_float(near_far->scene->greatest_radius, least), middle = greatest * MIDDLE_SHARE;
    int count = 0;
    add_layer(near_far, method, min_float(near_far->scene->least_radius, -least), -least, reductions, &count);
    if (method->has_middle_layer && middle > least) {
        add_layer(near_far, method, least, middle, reductions, &count);
        least = middle + fade;
    }
    add_layer(near_far, method, least, greatest, reductions, &count);
    return count;
}

static void blur_layer(NearFar *near_far, const Reduction *reduced, const NearFarMethod *method) {
    float low = reduced->source.low, greatest = max_float(-low, reduced->source.high);
    BlurLayer layer = {reduced->grid, greatest / (float)(1 << method->level), low < 0,
                       near_far->scene->aperture};
    bool is_used = false;
#pragma omp parallel for reduction(|| : is_used)
    for (int y = 0; y < layer.grid.bottom; y++)
        is_used |= SIMD(layer_radius_row)(&layer.grid, y, low);
    if (!is_used) {
        plane_free(&layer.grid.rows);
        return;
    }
    method->blur(&layer);
    *(layer.is_near                                 ? &near_far->near
      : greatest < near_far->scene->greatest_radius ? &near_far->middle
                                                    : &near_far->far) = layer.grid;
}

void near_far_defocus(const DefocusScene *scene, const NearFarMethod *method, RowSink sink) {
    NearFar near_far = {scene, depth_map_new(scene, NULL, NULL), grid_own_radius(method->level) * 1.25f};
    Reduction reductions[FILL_MOST_LEVELS + 3];
    int levels = fill_levels(scene, &near_far.radii, NULL, reductions), count = levels;
    count += list_layers(&near_far, method, reductions + levels);
    reductions_run(reductions, count);
    near_far.hidden = fill_guess(reductions, levels);
    for (int index = levels; index < count; index++)
        blur_layer(&near_far, &reductions[index], method);
    defocus_paint(scene, 0, scene->radius.height, SIMD(near_far_add_rows), &near_far, sink);
    plane_free(&near_far.near.rows);
    plane_free(&near_far.middle.rows);
    plane_free(&near_far.far.rows);
    plane_free(&near_far.hidden.rows);
    depth_map_free(&near_far.radii);
}
