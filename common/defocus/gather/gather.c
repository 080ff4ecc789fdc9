#include "defocus/gather/gather.h"

#include "base/memory.h"

#include "defocus/gather/fill.h"
#include "defocus/gather/gather_plan.h"

enum { STRIP = 16 }; // rows that a thread takes at a time

const char *const gather_quality_names[] = {"low", "medium", "high", NULL};
static const float densities[] = {0.7f, 1, 2};

// Makes room for a layer whose pixels lie in `rows`.
static void allocate_layer(DepthLayer *layer, Span rows, int width, int height) {
    int level = layer->level, reach = layer->reach_y;
    if (level) {

        width = grid_texels(width, level);
        height = grid_texels(height, level);
        rows = (Span){rows.first >> level, min_int(((rows.end - 1) >> level) + 4, height)};
    }
    layer->held = rows;
    // Two more rows all round, of zeros, to interpolate toward.
    layer->reached = (Span){max_int(rows.first - reach - 2, 0) / GATHER_ROWS * GATHER_ROWS,
                            round_up(min_int(rows.end + reach + 2, height + (level > 0)), GATHER_ROWS)};
    layer->columns = divide_up(width, TILE_WIDTH);
    layer->bins_held = NEW_ARRAY(uint8_t, (size_t)(rows.end - rows.first) * layer->columns);
    layer->bins_reached = NEW_ARRAY(uint8_t, (size_t)(layer->reached.end - layer->reached.first) /
                                                 GATHER_ROWS * (layer->columns + 1));
    if (!level)
        return;
    layer->source = grid_new(level, width, (Span){layer->reached.first - reach, layer->reached.end + reach},
                             GRID_PLANES, layer->reach_x);
    layer->blurred = grid_new(level, width, layer->reached, GRID_WEIGHT + 1, 0);
}

static void plan_layers(GatherPlan *plan, float density) {
    int width = plan->depths.plane.width, height = plan->depths.plane.height;
    for (int number = plan->bins.first / LAYER_BINS - 1; number <= plan->bins.end / LAYER_BINS + 1;
         number++) {
        DepthLayer layer = {.number = number, .level = layer_level(plan, number, density)};
        int first = layer_first_bin(&layer);
        Span rows =
            depth_map_rows(&plan->depths, (Span){0, height}, (float)(first - 1), (float)(first + LAYER_BINS));
        if (!rows.end)
            continue;
        layer_make_kernels(&layer, plan);
        allocate_layer(&layer, rows, width, height);
        plan->layers[plan->layer_count++] = layer;
    }
}

static void reduce(GatherPlan *plan) {
    Reduction reductions[FILL_MOST_LEVELS + MOST_LAYERS];
    int levels = fill_levels(plan->scene, &plan->depths, bin_of_radius, reductions), count = levels;
    for (const DepthLayer *layer = plan->layers; layer < plan->layers + plan->layer_count; layer++) {
        float first = (float)layer_first_bin(layer);
        if (layer->level)
            reductions[count++] = (Reduction){
                {plan->scene->color, &plan->depths, first, first + LAYER_BINS - 1, 1}, layer->source};
    }
    reductions_run(reductions, count);
    plan->hidden = fill_guess(reductions, levels);
}

static void note_bins(const GatherPlan *plan) {
#pragma omp parallel
    for (const DepthLayer *layer = plan->layers; layer < plan->layers + plan->layer_count; layer++) {
        Span rows = layer->level ? (Span){layer->source.top, layer->source.bottom} : layer->held;
#pragma omp for schedule(dynamic, STRIP) nowait
        for (int y = rows.first; y < rows.end; y++)
            SIMD(note_bins_row)(plan, layer, y);
    }
}

static void blur_layers(const GatherPlan *plan) {
#pragma omp parallel
    for (int index = 0; index < plan->layer_count; index++) {
        const DepthLayer *layer = &plan->layers[index];
#pragma omp for schedule(dynamic, 2) nowait
        for (int y = layer->blurred.top; y < layer->blurred.bottom; y += GATHER_ROWS)
            SIMD(blur_layer_rows)(layer, y);
    }
}

void gather_part(const DefocusScene *whole, const DefocusScene *part, GatherQuality quality,
                 Plane result[4]) {
    GatherPlan plan = {.scene = part, .stretch = aperture_extent(part->aperture)};
    plan.bins = bins_of_scene(part, plan.stretch);
    plan.depths = depth_map_new(whole, SIMD(find_bins_row), &plan);
    plan_layers(&plan, densities[quality]);
    reduce(&plan);
    note_bins(&plan);
    blur_layers(&plan);
    for (int index = 0; index < plan.layer_count; index++)
        plane_free(&plan.layers[index].source.rows);
    planes_new(result, 4, plan.depths.plane.width, plan.depths.plane.height, 0);
#pragma omp parallel for schedule(dynamic, STRIP / GATHER_ROWS)
    for (int y = 0; y < plan.depths.plane.height; y += GATHER_ROWS)
        SIMD(composite_rows)(&plan, y, result);

    for (int index = 0; index < plan.layer_count; index++)
        layer_free(&plan.layers[index]);
    plane_free(&plan.hidden.rows);
    depth_map_free(&plan.depths);
}

void gather_defocus(const DefocusScene *scene, const void *settings, Plane result[4]) {
    gather_part(scene, scene, *(const GatherQuality *)settings, result);
}
