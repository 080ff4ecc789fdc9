// Blurs the layers, and adds them up from front to back.
#include <math.h>

#include "defocus/gather/composite.h"
#include "defocus/gather/gather_plan.h"
#include "defocus/silhouettes.h"

#define FARTHER_FILL 2.5f // each layer counts this much more than the last in filling what is uncovered

#define COVERED 1e-4f // of room left, through which nothing behind can show

enum { LAST_ENCLOSED_BIN = 4 }; // the last of its layer, and the nearest to ENCLOSED_RADIUS

typedef struct {
    vfloat rows[GATHER_ROWS][LAYER_SUMS];
} Block;

// Where a layer's samples are: planes of one stride, at the block's first texel. At full size every pixel
// weighs 1, and the plane for that is not read.
typedef struct {
    const float *planes[GRID_PLANES];
    ptrdiff_t stride;
} Samples;

// Every sample in one source row adds its colour by its own kernel, a mix of `count` bins from `first`.
VECTOR_INLINE void gather_row(const DepthLayer *layer, const Samples *samples, int row, int first, int count,
                              bool is_reduced, Block *sums) {
    const Kernel *kernels = layer->kernels + first;
    ptrdiff_t kernel_stride = kernels->weights.stride,
              start = (row - layer->reach_y) * samples->stride - layer->reach_x;
    float first_bin = (float)(layer_first_bin(layer) + first);
    bool is_uniform = is_reduced && count == 1;
    Span span = kernels->spans[row];
    const float *weights[LAYER_BINS];
    UNROLLED_FOR (int bin = 0; bin < count; bin++) {
        span = (Span){min_int(span.first, kernels[bin].spans[row].first),
                      max_int(span.end, kernels[bin].spans[row].end)};
        weights[bin] = plane_row(&kernels[bin].weights, row + GATHER_ROWS - 1);
    }
    if (row >= 2 * layer->reach_y) // the rows that no block has read yet
        UNROLLED_FOR (int plane = 0; plane < GRID_PLANES; plane++)
            __builtin_prefetch(samples->planes[plane] + start + GRID_PREFETCH);
    for (ptrdiff_t x = span.first; x < span.end; x++) {
        vfloat values[LAYER_SUMS], shares[LAYER_BINS], place = vload(samples->planes[GRID_DEPTH] + start + x);
        UNROLLED_FOR (int plane = 0; plane < LAYER_SUMS; plane++)
            values[plane] =
                is_reduced || plane < GRID_WEIGHT ? vload(samples->planes[plane] + start + x) : vsplat(1);
        UNROLLED_FOR (int bin = 0; bin < count; bin++)
            shares[bin] =
                is_uniform ? vsplat(1) : vmax(1 - vabs(place - (first_bin + (float)bin)), vsplat(0));
        UNROLLED_FOR (int output = 0; output < GATHER_ROWS; output++) {
            vfloat weight = shares[0] * weights[0][x - output * kernel_stride];
            UNROLLED_FOR (int bin = 1; bin < count; bin++)
                weight += shares[bin] * weights[bin][x - output * kernel_stride];
            UNROLLED_FOR (int plane = 0; plane < LAYER_SUMS; plane++)
                sums->rows[output][plane] += weight * values[plane];
        }
    }
}

// Rows with nothing of the layer are skipped, and the fewer bins a row has, the less it costs.
VECTOR_INLINE void gather_block(const DepthLayer *layer, const Samples *samples, int x, int y,
                                bool is_reduced, Block *block) {
    const uint8_t *tiles = layer->bins_held + x / TILE_WIDTH;
    int last = layer->held.end - layer->held.first - 1, top = y - layer->reach_y - layer->held.first;
    Block sums = {0};
    for (int row = 0; row < 2 * layer->reach_y + GATHER_ROWS; row++) {
        unsigned bins = tiles[(size_t)clamp_int(top + row, 0, last) * layer->columns];
        if (!bins)
            continue;
        int first = __builtin_ctz(bins), count = 32 - __builtin_clz(bins) - first;
        if (count == 1)
            gather_row(layer, samples, row, first, 1, is_reduced, &sums);
        else if (count == 2)
            gather_row(layer, samples, row, first, 2, is_reduced, &sums);
        else
            gather_row(layer, samples, row, 0, LAYER_BINS, is_reduced, &sums);
    }
    *block = sums;
}

static uint8_t *reached_tiles(const DepthLayer *layer, int y) {
    return layer->bins_reached + (size_t)((y - layer->reached.first) / GATHER_ROWS) * (layer->columns + 1);
}

// Dilates the tiles' bins down and up by the layer's reach, for the rows from y.
static const uint8_t *find_reached_bins(const DepthLayer *layer, int y) {
    uint8_t *reached = reached_tiles(layer, y);
    int columns = layer->columns, end = min_int(y + GATHER_ROWS + layer->reach_y, layer->held.end);
    for (int row = max_int(y - layer->reach_y, layer->held.first); row < end; row++) {
        const uint8_t *tiles = layer->bins_held + (size_t)(row - layer->held.first) * columns;
#pragma omp simd
        for (int column = 0; column < columns; column++)
            reached[column] |= tiles[column];
    }
    return reached;
}

void SIMD(blur_layer_rows)(const DepthLayer *layer, int y) {
    const uint8_t *reached = find_reached_bins(layer, y);
    Samples samples = {.stride = layer->source.rows.stride * GRID_PLANES};
    for (int x = 0; x < layer->columns * TILE_WIDTH; x += LANES) {
        Block block = {0};
        if (reached[x / TILE_WIDTH]) {
            for (int plane = 0; plane < GRID_PLANES; plane++)
                samples.planes[plane] = grid_row(&layer->source, y, plane) + x;
            gather_block(layer, &samples, x, y, true, &block);
        }
        UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++)
            UNROLLED_FOR (int plane = 0; plane < LAYER_SUMS; plane++)
                vstore(grid_row(&layer->blurred, y + row, plane) + x, block.rows[row][plane]);
    }
}

// A layer that reaches the rows at hand, and the one or two rows of its tiles that they read.
typedef struct {
    const DepthLayer *layer;
    const uint8_t *upper, *lower;
    float fill_weight;
} Visit;

static int list_visits(const GatherPlan *plan, int y, Visit *visits) {
    int count = 0;
    for (const DepthLayer *layer = plan->layers; layer < plan->layers + plan->layer_count; layer++) {
        int upper = layer->level ? (y >> layer->level) + 1 : y;
        int lower = layer->level ? ((y + GATHER_ROWS - 1) >> layer->level) + 2 : y;
        if (upper < layer->reached.first || lower >= layer->reached.end)
            continue;
        if (!layer->level)
            find_reached_bins(layer, y);
        visits[count++] = (Visit){layer, reached_tiles(layer, upper), reached_tiles(layer, lower),
                                  layer->number > 0 ? powf(FARTHER_FILL, (float)layer->number) : 0};
    }
    return count;
}

// The block lies between two rows of texels, or at level 1, three.
VECTOR_INLINE void enlarge_block(const Grid *grid, int x, int y, Block *block) {
    int cell = 1 << grid->level, top = (y >> grid->level) + 1;
    GridColumns columns = grid_columns(grid->level, x + cell);
    ptrdiff_t stride = grid->rows.stride, below = stride * LAYER_SUMS;
    const float *texels = grid_row(grid, top, 0);
    float step = 1 / (float)cell, down = (float)(y & (cell - 1)) * step;
    UNROLLED_FOR (int plane = 0; plane < LAYER_SUMS; plane++, texels += stride) {
        __builtin_prefetch(texels + below + columns.first + GRID_PREFETCH);
        __builtin_prefetch(texels + 2 * below + columns.first + GRID_PREFETCH);
        vfloat upper = grid_across(&columns, texels), lower = grid_across(&columns, texels + below);
        UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++)
            block->rows[row][plane] = vmix(upper, lower, vsplat(down + (float)row * step));
        if (cell < GATHER_ROWS)
            block->rows[GATHER_ROWS - 1][plane] = (lower + grid_across(&columns, texels + 2 * below)) * 0.5f;
    }
}

// False when the layer leaves the block untouched.
VECTOR_INLINE bool read_layer(const GatherPlan *plan, const Visit *visit, int x, int y, Block *block) {
    const DepthLayer *layer = visit->layer;
    if (layer->level) {
        int left = ((x >> layer->level) + 1) / TILE_WIDTH,
            right = (((x + LANES - 1) >> layer->level) + 2) / TILE_WIDTH;
        if (!(visit->upper[left] | visit->upper[right] | visit->lower[left] | visit->lower[right]))
            return false;
        enlarge_block(&layer->blurred, x, y, block);
        return true;
    }
    if (!visit->upper[x / TILE_WIDTH])
        return false;
    const float *bins = plane_row(&plan->depths.plane, y) + x;
    Samples samples = {{[GRID_WEIGHT] = bins, [GRID_DEPTH] = bins}, plan->depths.plane.stride};
    UNROLLED_FOR (int plane = 0; plane < 4; plane++)
        samples.planes[plane] = plane_row(&plan->scene->color[plane], y) + x;
    gather_block(layer, &samples, x, y, false, block);
    return true;
}

// The layers that show in one block, nearest first.
typedef struct {
    struct {
        Block block;
        vfloat shares[GATHER_ROWS];
        float fill_weight;
    } layers[MOST_LAYERS];
    int count;
    vfloat room[GATHER_ROWS];
    bool is_covered;
} Stack;

// Where what is left is only a gap between uneven radii, the layers so far close it among themselves.
VECTOR_INLINE void seal(const GatherPlan *plan, int x, int y, int count, vfloat room[GATHER_ROWS],
                        Stack *stack) {
    const Plane *bins = &plan->depths.plane;
    UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++) {
        vint gap = (room[row] > SLIGHT_GAP) & (room[row] < 1);
        gap = enclosed_among(gap, plane_row(bins, y + row) + x, bins->stride, LAST_ENCLOSED_BIN,
                             ENCLOSED_REACH);
        if (!vany(gap))
            continue;
        for (int index = 0; index < count; index++)
            stack->layers[index].shares[row] /= 1 - vkeep(gap, room[row]);
        room[row] = vkeep(~gap, room[row]);
    }
}

VECTOR_INLINE void stack_layers(const GatherPlan *plan, const Visit *visits, int count, int x, int y,
                                Stack *stack) {
    vfloat room[GATHER_ROWS];
    UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++)
        room[row] = vsplat(1);
    int depth = 0;
    bool is_covered = false, is_sealed = false;
    for (const Visit *visit = visits; visit < visits + count && !is_covered; visit++) {
        if (!is_sealed && layer_first_bin(visit->layer) > LAST_ENCLOSED_BIN) {
            seal(plan, x, y, depth, room, stack);
            is_sealed = true;
        }
        Block *block = &stack->layers[depth].block;
        if (!read_layer(plan, visit, x, y, block))
            continue;
        vfloat most = {0};
        UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++) {
            stack->layers[depth].shares[row] = share_behind(&room[row], block->rows[row][GRID_WEIGHT]);
            most = vmax(room[row], most);
        }
        stack->layers[depth++].fill_weight = visit->fill_weight;
        is_covered = vall((most < COVERED) | (vlanes_int() >= plan->depths.plane.width - x));
    }
    UNROLLED_FOR (int row = 0; row < GATHER_ROWS; row++)
        stack->room[row] = room[row];
    stack->count = depth;
    stack->is_covered = is_covered;
}

VECTOR_INLINE void flatten_row(const GatherPlan *plan, const Stack *stack, int x, int y, int row,
                               vfloat color[4]) {
    vfloat fill = {0}, gain = vsplat(1);
    if (stack->is_covered) {
        gain += stack->room[row];
        UNROLLED_FOR (int plane = 0; plane < 4; plane++)
            color[plane] = vsplat(0);
    } else {
        vfloat coverage = {0}, weight = vsplat(1e-30f), depth = vload(plane_row(&plan->depths.plane, y) + x);
        for (int index = 0; index < stack->count; index++) {
            vfloat own = stack->layers[index].block.rows[row][GRID_WEIGHT];
            coverage += own * min_float(stack->layers[index].fill_weight, 1);
            weight += own * stack->layers[index].fill_weight;
        }
        fill = fill_room(stack->room[row], coverage, &plan->hidden, x, y, depth, color) / weight;
    }
    for (int index = 0; index < stack->count; index++) {
        vfloat share = stack->layers[index].shares[row] * gain + fill * stack->layers[index].fill_weight;
        UNROLLED_FOR (int plane = 0; plane < 4; plane++)
            color[plane] += share * stack->layers[index].block.rows[row][plane];
    }
}

void SIMD(composite_rows)(const GatherPlan *plan, int y, const ResultRows *result) {
    Visit visits[MOST_LAYERS];
    Stack stack;
    int count = list_visits(plan, y, visits), rows = min_int(GATHER_ROWS, result->end - y);
    for (int x = 0; x < result->width; x += LANES) {
        stack_layers(plan, visits, count, x, y, &stack);
        for (int row = 0; row < rows; row++) {
            vfloat color[4];
            flatten_row(plan, &stack, x, y + row, row, color);
            UNROLLED_FOR (int plane = 0; plane < 4; plane++)
                vstore(result_row(result, plane, y + row) + x, color[plane]);
        }
    }
}
