#include "defocus/gather/gather.h"

#include "base/memory.h"

#include "defocus/gather/fill.h"
#include "defocus/gather/gather_plan.h"

enum { STRIP = 16 }; // rows that a thread takes at a time
// The finer layers of a large frame would take more memory than all else, so they are made for a band of rows
// at a time. Each band makes the rows within reach of it again, which for coarser layers would be many.
enum { BAND_PIXELS = 9 << 18, FIRST_WHOLE_LEVEL = 4 };

const char *const gather_quality_names[] = {"low", "medium", "high", NULL};
static const float densities[] = {0.7f, 1, 2};

// Makes room for what the layer gives to a band of the frame's rows. Returns false if that is nothing.
static bool allocate_layer(DepthLayer *layer, Span band, int width, int height) {
    int level = layer->level, reach = layer->reach_y;
    Span rows = layer->rows;
    if (level) {
        width = grid_texels(width, level);
        height = grid_texels(height, level);
        rows = (Span){rows.first >> level, min_int(((rows.end - 1) >> level) + 4, height)};
        band = (Span){band.first >> level, ((band.end + GATHER_ROWS) >> level) + 3};
    }
    // Two more rows all round, of zeros, to interpolate toward.
    Span reached = {
        max_int(rows.first - reach - 2, band.first) / GATHER_ROWS * GATHER_ROWS,
        round_up(min_int(min_int(rows.end + reach + 2, height + (level > 0)), band.end), GATHER_ROWS)};
    rows = (Span){max_int(rows.first, reached.first - reach), min_int(rows.end, reached.end + reach)};
    if (reached.first >= reached.end || rows.first >= rows.end)
        return false;
    layer->held = rows;
    layer->reached = reached;
    layer->columns = divide_up(width, TILE_WIDTH);
    layer->bins_held = NEW_ARRAY(uint8_t, (size_t)(rows.end - rows.first) * layer->columns);
    layer->bins_reached = NEW_ARRAY(uint8_t, (size_t)(layer->reached.end - layer->reached.first) /
                                                 GATHER_ROWS * (layer->columns + 1));
    if (!level)
        return true;
    layer->source = grid_new(level, width, (Span){layer->reached.first - reach, layer->reached.end + reach},
                             GRID_PLANES, layer->reach_x);
    layer->blurred = grid_new(level, width, layer->reached, GRID_WEIGHT + 1, 0);
    return true;
}

static void plan_layers(GatherPlan *plan, float density) {
    int height = plan->depths.plane.height;
    for (int number = plan->bins.first / LAYER_BINS - 1; number <= plan->bins.end / LAYER_BINS + 1;
         number++) {
        DepthLayer layer = {.number = number, .level = layer_level(plan, number, density)};
        int first = layer_first_bin(&layer);
        layer.rows =
            depth_map_rows(&plan->depths, (Span){0, height}, (float)(first - 1), (float)(first + LAYER_BINS));
        if (!layer.rows.end)
            continue;
        layer_make_kernels(&layer, plan);
        plan->layers[plan->layer_count++] = layer;
    }
}

// The layers that are being made.
typedef struct {
    DepthLayer *items[MOST_LAYERS];
    int count;
} LayerList;

// The first band makes the coarse layers for them all.
static LayerList allocate_layers(GatherPlan *plan, Span band) {
    int width = plan->depths.plane.width, height = plan->depths.plane.height;
    LayerList list = {0};
    for (DepthLayer *layer = plan->layers; layer < plan->layers + plan->layer_count; layer++) {
        bool is_whole = layer->level >= FIRST_WHOLE_LEVEL;
        if (is_whole && band.first)
            continue;
        layer_free_rows(layer);
        if (allocate_layer(layer, is_whole ? (Span){0, height} : band, width, height))
            list.items[list.count++] = layer;
    }
    return list;
}

static void reduce(GatherPlan *plan, const LayerList *list) {
    Reduction reductions[FILL_MOST_LEVELS + MOST_LAYERS];
    int levels =
            plan->hidden.rows.pixels ? 0 : fill_levels(plan->scene, &plan->depths, bin_of_radius, reductions),
        count = levels;
    for (int index = 0; index < list->count; index++) {
        const DepthLayer *layer = list->items[index];
        float first = (float)layer_first_bin(layer);
        if (layer->level)
            reductions[count++] = (Reduction){
                {plan->scene->color, &plan->depths, first, first + LAYER_BINS - 1, 1}, layer->source};
    }
    if (count)
        reductions_run(reductions, count);
    if (levels)
        plan->hidden = fill_guess(reductions, levels);
}

static void blur_layers(const GatherPlan *plan, const LayerList *list) {
#pragma omp parallel
    {
        for (int index = 0; index < list->count; index++) {
            const DepthLayer *layer = list->items[index];
            Span rows = layer->level ? (Span){layer->source.top, layer->source.bottom} : layer->held;
#pragma omp for schedule(dynamic, STRIP) nowait
            for (int y = rows.first; y < rows.end; y++)
                SIMD(note_bins_row)(plan, layer, y);
        }
#pragma omp barrier
        for (int index = 0; index < list->count; index++) {
            const DepthLayer *layer = list->items[index];
#pragma omp for schedule(dynamic, 2) nowait
            for (int y = layer->blurred.top; y < layer->blurred.bottom; y += GATHER_ROWS)
                SIMD(blur_layer_rows)(layer, y);
        }
    }
    for (int index = 0; index < list->count; index++)
        plane_free(&list->items[index]->source.rows);
}

static void paint_rows(const void *context, const ResultRows *result) {
    const GatherPlan *plan = context;
    for (int y = result->top; y < result->end; y += GATHER_ROWS)
        SIMD(composite_rows)(plan, y, result);
    if (plan->extra)
        plan->extra->paint(plan->extra->context, result);
}

void gather_with(const DefocusScene *scene, GatherQuality quality, const GatherExtra *extra, RowSink sink) {
    GatherPlan plan = {.scene = scene, .stretch = aperture_extent(scene->aperture), .extra = extra};
    plan.bins = bins_of_scene(scene, plan.stretch);
    plan.depths = depth_map_new(scene, SIMD(find_bins_row), &plan);
    if (extra)
        extra->take(extra->context);
    plan_layers(&plan, densities[quality]);
    int height = scene->radius.height,
        rows = round_up(max_int(BAND_PIXELS / scene->radius.width, 16 * RESULT_ROWS), RESULT_ROWS);
    for (int top = 0; top < height; top += rows) {
        Span band = {top, min_int(top + rows, height)};
        LayerList list = allocate_layers(&plan, band);
        reduce(&plan, &list);
        blur_layers(&plan, &list);
        defocus_paint(scene, band.first, band.end, paint_rows, &plan, sink);
    }
    for (int index = 0; index < plan.layer_count; index++)
        layer_free(&plan.layers[index]);
    plane_free(&plan.hidden.rows);
    depth_map_free(&plan.depths);
}

void gather_defocus(const DefocusScene *scene, const void *settings, RowSink sink) {
    gather_with(scene, *(const GatherQuality *)settings, NULL, sink);
}
