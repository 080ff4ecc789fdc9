// From radii to bins, and which bins each tile holds.
#include <math.h>

#include "defocus/gather/gather_plan.h"
#include "simd/math.h"

#define NEGLIGIBLE 1e-5f // share of a bin; rounding alone gives this much

// Between the last fixed bin and the frame's extreme radius, where the outermost bin stands.
typedef struct {
    float bin, radius, width;
} LastStep;

static LastStep last_step(int outermost, float extreme) {
    float radius = bin_radius(outermost - 1);
    return outermost ? (LastStep){(float)outermost - 1, radius, extreme - radius}
                     : (LastStep){0, INFINITY, 1};
}

void SIMD(find_bins_row)(const void *context, float *row, int count) {
    const GatherPlan *plan = context;
    const DefocusScene *scene = plan->scene;
    LastStep near = last_step(-plan->bins.first, -scene->least_radius * plan->stretch);
    LastStep far = last_step(plan->bins.end - 1, scene->greatest_radius * plan->stretch);
    float per_octave = 1 / log2f(BIN_RATIO), offset = 1 / BIN_OFFSET;
    for (int x = 0; x < count; x += LANES) {
        vfloat radius = vload(row + x) * plan->stretch, size = vabs(radius);
        vint is_near = radius < 0;
        vfloat past = size - vselect(is_near, vsplat(near.radius), vsplat(far.radius));
        vfloat bin = vselect(is_near, vsplat(near.bin), vsplat(far.bin)) +
                     vmin(past / vselect(is_near, vsplat(near.width), vsplat(far.width)), vsplat(1));
        if (!vall(past > 0))
            bin = vselect(past > 0, bin, vlog2(1 + size * offset) * per_octave);
        vstore(row + x, vcopysign(bin, radius));
    }
}

// Texels with no weight get a bin outside the layer.
static void average_bins(const DepthLayer *layer, int y) {
    const Grid *grid = &layer->source;
    float *bins = grid_row(grid, y, GRID_DEPTH), first = (float)layer_first_bin(layer);
    const float *weights = grid_row(grid, y, GRID_WEIGHT);
    for (int x = -grid->border; x < grid->width + grid->border; x += LANES) {
        vfloat weight = vload(weights + x);
        vstore(bins + x, vselect(weight > 1e-20f, vload(bins + x) / weight, vsplat(-2)) + first);
    }
}

void SIMD(note_bins_row)(const GatherPlan *plan, const DepthLayer *layer, int y) {
    if (layer->level)
        average_bins(layer, y);
    if (y < layer->held.first || y >= layer->held.end)
        return;
    const float *bins =
        layer->level ? grid_row(&layer->source, y, GRID_DEPTH) : plane_row(&plan->depths.plane, y);
    uint8_t *tiles = layer->bins_held + (size_t)(y - layer->held.first) * layer->columns;
    float first = (float)layer_first_bin(layer);
    int reach = divide_up(layer->reach_x, TILE_WIDTH);
    for (int column = 0; column < layer->columns; column++) {
        // At full size the depths' own tiles rule most of the frame out.
        if (!layer->level &&
            (plane_row(&plan->depths.least, y / DEPTH_TILE_HEIGHT)[column] >= first + LAYER_BINS ||
             plane_row(&plan->depths.greatest, y / DEPTH_TILE_HEIGHT)[column] <= first - 1))
            continue;
        unsigned bits = 0;
        for (int x = 0; x < TILE_WIDTH; x += LANES) {
            vfloat bin = vload(bins + column * TILE_WIDTH + x) - first;
            UNROLLED_FOR (int index = 0; index < LAYER_BINS; index++)
                bits |= (unsigned)vany(vabs(bin - (float)index) < 1 - NEGLIGIBLE) << index;
        }
        for (int near = max_int(column - reach, 0);
             bits && near <= min_int(column + reach, layer->columns - 1); near++)
            tiles[near] |= (uint8_t)bits;
    }
}
